package io.stackweave.internal.hotspot.code;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.stackweave.internal.definitions.ClassOrigin;
import io.stackweave.internal.definitions.ClassOrigin.Owner;
import io.stackweave.internal.definitions.Packages;
import io.stackweave.internal.hotspot.heap.BootClasses;
import io.stackweave.internal.hotspot.heap.JavaHeap;
import io.stackweave.internal.hotspot.heap.JavaHeap.Instance;
import io.stackweave.internal.hotspot.tables.Ledger;
import io.stackweave.internal.hotspot.tables.Symbols;
import io.stackweave.internal.hotspot.tables.UnsupportedVmException;
import io.stackweave.internal.hotspot.tables.Varying;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds where a class came from: its module, or the location in its protection domain. Both hang on
 * its {@code java.lang.Class} in the heap, so no Java code runs and no class is loaded.
 */
public final class ClassOrigins {
  private static final String CLASS = "java.lang.Class";
  private static final String DOMAIN = "java.security.ProtectionDomain";
  private static final int MAX_SHARED = 1024;

  private static final Pattern CLASS_NAME = Pattern.compile("([\\w$]+\\.)*[A-Z][\\w$]*");

  private final Memory memory;
  private final VmStructs structs;
  private final Ledger ledger;
  private final Symbols symbols;
  private final Supplier<JavaHeap> heapReader;
  private final LongUnaryOperator mirrorSlot;
  private final Map<String, ClassOrigin> shared = new HashMap<>();
  private @Nullable JavaHeap heap;
  private boolean heapIsHidden;
  private int domainOffset;
  private @Nullable BootClasses bootClasses;
  private @Nullable String mainRoot;

  public ClassOrigins(
      Memory memory, VmStructs structs, Ledger ledger, Supplier<JavaHeap> heapReader) {
    this.memory = memory;
    this.structs = structs;
    this.ledger = ledger;
    symbols = new Symbols(memory, structs);
    this.heapReader = heapReader;
    heapIsHidden = !structs.has("Klass::_java_mirror");
    mirrorSlot = heapIsHidden ? klass -> 0 : ledger.reader(Varying.MIRROR_SLOT);
  }

  /** A collection may move the objects under the reader, so it looks twice before it gives up. */
  ClassOrigin of(long klass, JavaClass type) {
    for (int attempt = 0; attempt < 2 && !heapIsHidden; attempt++) {
      try {
        if (heap == null) {
          heap = heapReader.get();
        }
        return read(heap, klass, type);
      } catch (Unreadable moved) {
        memory.forget();
      } catch (UnsupportedVmException notUnderstood) {
        heapIsHidden = true;
      }
    }
    return ClassOrigin.UNKNOWN;
  }

  private ClassOrigin read(JavaHeap heap, long klass, JavaClass type) {
    Instance mirror = mirror(heap, klass);
    boolean bootstrap = type.loader().equals("bootstrap");
    if (mirror.has("module")) {
      Instance module = heap.expect(heap.reference(mirror.field("module")), "java.lang.Module");
      String name = text(heap, module, "name");
      if (name.startsWith("java.") || name.startsWith("jdk.")) {
        // A proxy has a module of its own, with a number.
        return origin(Owner.JDK, name.startsWith("jdk.proxy") ? "" : name);
      }
    } else if (bootstrap) {
      return origin(Owner.JDK, "");
    }
    String path = bootstrap ? "" : location(heap, mirror);
    if (path.contains("/jre/lib/ext/")) {
      return origin(Owner.JDK, "");
    }
    String source = source(path);
    boolean own =
        source.endsWith("/")
            || source.endsWith(".java")
            || (!source.isEmpty() && isStartedJar(source))
            || Packages.root(Packages.of(type.stableName())).equals(mainRoot(heap));
    return origin(own ? Owner.APPLICATION : Owner.LIBRARY, source);
  }

  /** The last name of a path, or what follows the folder that a WAR or a Spring Boot jar has. */
  static String source(String path) {
    int packed = Math.max(path.lastIndexOf("WEB-INF/"), path.lastIndexOf("BOOT-INF/"));
    String plain = path.endsWith("!/") ? path.substring(0, path.length() - 2) : path;
    if (packed < 0) {
      return plain.substring(plain.lastIndexOf('/', plain.length() - 2) + 1);
    }
    return plain.substring(packed) + (plain.endsWith("/classes") ? "/" : "");
  }

  private ClassOrigin origin(Owner owner, String source) {
    ClassOrigin known = shared.get(source);
    if (known == null || known.owner() != owner) {
      if (shared.size() == MAX_SHARED) {
        shared.clear();
      }
      known = new ClassOrigin(owner, source);
      shared.put(source, known);
    }
    return known;
  }

  private Instance mirror(JavaHeap heap, long klass) {
    return heap.expect(heap.root(mirrorSlot.applyAsLong(klass)), CLASS);
  }

  private String location(JavaHeap heap, Instance mirror) {
    long domain = domain(heap, mirror);
    long source = domain == 0 ? 0 : heap.reference(heap.expect(domain, DOMAIN).field("codesource"));
    long url =
        source == 0
            ? 0
            : heap.reference(heap.expect(source, "java.security.CodeSource").field("location"));
    return url == 0 ? "" : text(heap, heap.expect(url, "java.net.URL"), "file");
  }

  /** Up to JDK 24 the VM injects that field, under no name. It is known by what it points to. */
  private long domain(JavaHeap heap, Instance mirror) {
    if (mirror.has("protectionDomain")) {
      return heap.reference(mirror.field("protectionDomain"));
    }
    int size = domainOffset == 0 ? heap.instanceBytes(mirror.address()) : 0;
    int step = heap.referenceBytes();
    for (int offset = 2 * Long.BYTES; domainOffset == 0 && offset < size; offset += step) {
      domainOffset = pointsToDomain(heap, mirror.address() + offset) ? offset : 0;
    }
    return domainOffset == 0 ? 0 : heap.reference(mirror.address() + domainOffset);
  }

  private static boolean pointsToDomain(JavaHeap heap, long field) {
    try {
      long object = heap.reference(field);
      return object != 0 && heap.as(object, DOMAIN) != null;
    } catch (Unreadable noReference) {
      return false;
    }
  }

  /** The root package of the class that the launcher started; null if it has started none. */
  private @Nullable String mainRoot(JavaHeap heap) {
    if (mainRoot != null) {
      return mainRoot;
    }
    // The command begins with that class, or else with a jar or a module.
    String first = started();
    if (CLASS_NAME.matcher(first).matches()) {
      mainRoot = Packages.root(Packages.of(first));
    } else {
      bootClasses =
          bootClasses != null ? bootClasses : new BootClasses(memory, structs, ledger, heap);
      // The launcher is not there while an agent starts, or in an embedded JVM.
      Instance launcher = bootClasses.statics("sun.launcher.LauncherHelper");
      long main =
          launcher != null && launcher.has("appClass")
              ? heap.reference(launcher.field("appClass"))
              : 0;
      if (main != 0) {
        long klass = memory.word(main + memory.i32(structs.get("java_lang_Class::_klass_offset")));
        String name = symbols.text(memory.word(klass + structs.get("Klass::_name")));
        mainRoot = Packages.root(Packages.of(name.replace('/', '.')));
      }
    }
    return mainRoot;
  }

  /** JDK 8 does not list its classes, so there all of the jar that was started counts. */
  private boolean isStartedJar(String source) {
    return !structs.has("ClassLoaderData::_klasses") && source.equals(source(started()));
  }

  /** The first word of the command. */
  private String started() {
    long text = memory.word(structs.get("Arguments::_java_command"));
    if (text == 0) {
      return "";
    }
    int length = 0;
    while (memory.u8(text + length) > ' ') {
      length++;
    }
    return new String(memory.bytes(text, length), UTF_8);
  }

  private static String text(JavaHeap heap, Instance object, String field) {
    long string = heap.reference(object.field(field));
    return string == 0 ? "" : heap.text(string);
  }
}
