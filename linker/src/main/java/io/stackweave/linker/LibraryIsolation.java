package io.stackweave.linker;

import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;

/**
 * Keeps our copies of JNA and Caffeine away from two things that a class loader does not isolate.
 *
 * <p>JNA finds its native part through system properties. With the application's values, our copy
 * would fail, or take the library from the application's copy. So ours gets its own names for them.
 *
 * <p>Both libraries ask for loggers as they load, which needs the module java.logging and settles
 * the JVM's LogManager before the application can choose one. They get the agent's {@code
 * LibraryLog}.
 */
final class LibraryIsolation extends Remapper {
  private static final String LOG = "io/stackweave/agent/internal/runtime/LibraryLog";
  private static final String LEVEL = "java/util/logging/Level";
  private static final Map<String, String> TYPES =
      Map.of("java/util/logging/Logger", LOG, LEVEL, "java/lang/System$Logger$Level");
  private static final Map<String, String> LEVELS =
      Map.of("SEVERE", "ERROR", "CONFIG", "DEBUG", "FINE", "DEBUG", "FINER", "TRACE");
  private static final Set<String> JNA_PROPERTIES =
      Set.of(
          "jna.boot.library.name",
          "jna.boot.library.path",
          "jna.encoding",
          "jna.loaded",
          "jna.noclasspath",
          "jna.nosys",
          "jna.nounpack",
          "jna.platform.library.path",
          "jna.prefix",
          "jna.protected",
          "jnidispatch.path");

  private final boolean library;

  private LibraryIsolation(boolean library) {
    super(Opcodes.ASM9);
    this.library = library;
  }

  static ClassVisitor of(String className, ClassVisitor next) {
    boolean library = !className.startsWith("io/stackweave/");
    return new ClassRemapper(next, new LibraryIsolation(library)) {
      @Override
      protected MethodVisitor createMethodRemapper(MethodVisitor code) {
        return super.createMethodRemapper(library ? new SystemLoggers(code) : code);
      }
    };
  }

  @Override
  public String map(String internalName) {
    return library ? TYPES.getOrDefault(internalName, internalName) : internalName;
  }

  @Override
  public String mapFieldName(String owner, String name, String descriptor) {
    return library && owner.equals(LEVEL) ? LEVELS.getOrDefault(name, name) : name;
  }

  @Override
  public @Nullable Object mapValue(@Nullable Object value) {
    return value instanceof String name && JNA_PROPERTIES.contains(name)
        ? "io.stackweave." + name
        : super.mapValue(value);
  }

  private static final class SystemLoggers extends MethodVisitor {
    SystemLoggers(MethodVisitor next) {
      super(Opcodes.ASM9, next);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      if (owner.equals("java/lang/System") && name.equals("getLogger")) {
        super.visitMethodInsn(opcode, LOG, name, "(Ljava/lang/String;)L" + LOG + ";", false);
      } else {
        super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
      }
    }
  }
}
