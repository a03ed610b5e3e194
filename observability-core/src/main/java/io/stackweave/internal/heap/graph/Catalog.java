package io.stackweave.internal.heap.graph;

import io.stackweave.internal.hotspot.code.JavaClass;
import io.stackweave.internal.hotspot.code.TypeNames;
import io.stackweave.internal.output.heap.HeapFrames;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Numbers the types and links of one heap, and knows what the JDK's own classes mean. */
public final class Catalog {
  private static final String THREAD_LOCAL_MAP = "java.lang.ThreadLocal$ThreadLocalMap";
  private static final String THREAD_LOCAL_ENTRY = THREAD_LOCAL_MAP + "$Entry";
  private static final String REFERENCE = "java.lang.ref.Reference";

  private static final Pattern COLLECTION =
      Pattern.compile(
          "java\\.util\\.(Abstract(Collection|Map)|Dictionary|Collections\\$\\w+(Collection|Map)"
              + "|concurrent\\.CopyOnWriteArrayList)"
              + "|java\\.lang\\.ThreadLocal\\$ThreadLocalMap");
  private static final Pattern NODE =
      Pattern.compile(
          "(java\\.util\\.(concurrent\\.)?\\w+(Map|List|Queue|Deque|table)"
              + "|java\\.lang\\.ThreadLocal\\$ThreadLocalMap)"
              + "\\$\\w*(Node|Entry|Bin|Index|CounterCell)(\\[])?");
  private static final Pattern LASTING_LOADER =
      Pattern.compile("(jdk\\.internal\\.loader\\.ClassLoaders|sun\\.misc\\.Launcher)\\$\\w+");
  private static final Pattern PRIMITIVE_ARRAY =
      Pattern.compile("(boolean|byte|char|short|int|long|float|double)\\[]");
  private static final Pattern ARRAY = Pattern.compile("\\[+([ZBCSIJFD]|L[^\\[]+;)");

  private final List<Type> types = new ArrayList<>();
  private final List<Link> links = new ArrayList<>();
  private final Map<String, Integer> typeIds = new HashMap<>();
  private final Map<Link, Integer> linkIds = new HashMap<>();

  public final int element = link(Link.Kind.ELEMENT, "");
  public final int ownClass = link(Link.Kind.FIELD, "[its class]");
  public final int loadedClass = link(Link.Kind.FIELD, "[its classes]");
  public final int hidden = link(Link.Kind.FIELD, "[a field of the JVM's]");
  public final int constants = link(Link.Kind.FIELD, "[constants]");
  public final int frozenStack = link(Link.Kind.FIELD, HeapFrames.local(""));
  public final int lastingClass = link(Link.Kind.LASTING_CLASS, HeapFrames.CLASSES);
  public final int jniGlobal = link(Link.Kind.ROOT, HeapFrames.JNI);
  public final int vmRoot = link(Link.Kind.ROOT, HeapFrames.VM);
  public final int weak = link(Link.Kind.WEAK, "");

  /** Turns the VM's name of a class into the one that source code has. */
  public static String spell(String internalName) {
    String name =
        ARRAY.matcher(internalName).matches()
            ? TypeNames.ofSignature(internalName.replaceFirst("[+/]0x\\p{XDigit}+;$", ";"))
            : JavaClass.of(internalName, "", "").stableName();
    return HeapFrames.printable(name);
  }

  /** Whether the classes of a loader of this class are never unloaded. */
  public static boolean isLastingLoader(String className) {
    return LASTING_LOADER.matcher(className).matches();
  }

  /** Whether objects of this class, by their fields, may own native memory. */
  public static boolean isDirectBuffer(List<String> lineage) {
    return lineage.contains("java.nio.DirectByteBuffer");
  }

  /** The lineage has a class's name, and then those of its superclasses. */
  public int type(List<String> lineage) {
    return typeIds.computeIfAbsent(
        lineage.get(0),
        name -> {
          types.add(new Type(name, kindOf(lineage)));
          return types.size() - 1;
        });
  }

  /** A field that the class at an index of a lineage declares. */
  public int field(List<String> lineage, int declaredBy, String name) {
    String owner = lineage.get(declaredBy);
    if (owner.equals(REFERENCE) && name.equals("referent")) {
      return referent(lineage);
    }
    if (owner.equals(REFERENCE) && name.equals("discovered")) {
      return weak;
    }
    boolean isJdks = owner.startsWith("java.util.") || owner.startsWith(THREAD_LOCAL_MAP);
    Type.Kind kind = isJdks ? kindOf(lineage.subList(declaredBy, lineage.size())) : null;
    return kind == Type.Kind.COLLECTION || kind == Type.Kind.NODE
        ? element
        : link(Link.Kind.FIELD, owner + "." + HeapFrames.printable(name));
  }

  public int staticField(String owner, String name) {
    return link(Link.Kind.STATIC, owner + "." + HeapFrames.printable(name));
  }

  public int thread(String name) {
    return link(Link.Kind.ROOT, HeapFrames.thread(name));
  }

  /** The method is empty if it is not known. */
  public int local(String thread, String method) {
    return link(Link.Kind.LOCAL, HeapFrames.thread(thread) + "\n" + HeapFrames.local(method));
  }

  /** A link that is like no other, and has no frame. */
  public int unnamedLink() {
    links.add(new Link(Link.Kind.ROOT, ""));
    return links.size() - 1;
  }

  public Type type(int id) {
    return types.get(id);
  }

  public int typeCount() {
    return types.size();
  }

  public Link link(int id) {
    return links.get(id);
  }

  public int link(Link.Kind kind, String name) {
    return linkIds.computeIfAbsent(
        new Link(kind, name),
        link -> {
          links.add(link);
          return links.size() - 1;
        });
  }

  private int referent(List<String> lineage) {
    if (lineage.contains("java.lang.ref.SoftReference")) {
      return link(Link.Kind.SOFT, HeapFrames.SOFT);
    }
    if (lineage.contains("java.lang.ref.FinalReference")) {
      return link(Link.Kind.FINALIZER, HeapFrames.FINALIZERS);
    }
    return lineage.contains(THREAD_LOCAL_ENTRY) ? link(Link.Kind.THREAD_LOCAL_KEY, "") : weak;
  }

  private static Type.Kind kindOf(List<String> lineage) {
    String name = lineage.get(0);
    if (NODE.matcher(name).matches()) {
      return Type.Kind.NODE;
    }
    if (name.endsWith("[]")) {
      return PRIMITIVE_ARRAY.matcher(name).matches()
          ? Type.Kind.PRIMITIVE_ARRAY
          : Type.Kind.OBJECT_ARRAY;
    }
    if (lineage.stream().anyMatch(one -> COLLECTION.matcher(one).matches())) {
      return Type.Kind.COLLECTION;
    }
    return name.equals("java.lang.String") ? Type.Kind.STRING : Type.Kind.PLAIN;
  }
}
