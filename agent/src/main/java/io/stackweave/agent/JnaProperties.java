package io.stackweave.agent;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;

/**
 * JNA finds its native part through system properties, which a class loader does not isolate. With
 * the application's values, our copy would fail, or take the library from the application's copy.
 * So ours gets its own names for them, as its classes are loaded.
 */
final class JnaProperties {
  private static final String PREFIX = "io.stackweave.";
  private static final char CONSTANT_UTF8 = 1;
  private static final List<String> NAMES =
      List.of(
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

  private JnaProperties() {}

  /** A class file holds no offsets into its constant pool, so an entry may change its length. */
  static byte[] rename(String className, byte[] classFile) {
    if (!className.startsWith("com.sun.jna.") && !className.startsWith("io.stackweave.")) {
      return classFile;
    }
    String bytes = new String(classFile, ISO_8859_1);
    if (!bytes.contains("jna.")) {
      return classFile;
    }
    for (String name : NAMES) {
      bytes = bytes.replace(constant(name), constant(PREFIX + name));
    }
    return bytes.getBytes(ISO_8859_1);
  }

  private static String constant(String text) {
    return new String(new char[] {CONSTANT_UTF8, 0, (char) text.length()}) + text;
  }
}
