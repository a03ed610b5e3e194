package io.stackweave.linker;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;

/** Gives the copies of JNA and Caffeine in the agent's jar their {@link LibraryIsolation}. */
public final class JarLinker {
  /** NativeFiles sets one of JNA's properties, so it must know that by the same name. */
  private static final List<String> REWRITTEN =
      List.of(
          "isolated/com/sun/jna",
          "isolated/com/github/benmanes/caffeine",
          "isolated/io/stackweave/internal/probe/NativeFiles.class");

  private JarLinker() {}

  public static void main(String[] arguments) throws IOException {
    try (FileSystem jar = FileSystems.newFileSystem(Path.of(arguments[0]));
        Stream<Path> entries = Files.walk(jar.getPath("isolated"))) {
      for (Path entry : entries.filter(JarLinker::isRewritten).toList()) {
        // The build gives every entry one time, so that two builds are equal.
        FileTime time = Files.getLastModifiedTime(entry);
        ClassReader reader = new ClassReader(Files.readAllBytes(entry));
        ClassWriter writer = new ClassWriter(0);
        reader.accept(LibraryIsolation.of(reader.getClassName(), writer), 0);
        Files.setLastModifiedTime(Files.write(entry, writer.toByteArray()), time);
      }
    }
  }

  private static boolean isRewritten(Path entry) {
    return entry.toString().endsWith(".class") && REWRITTEN.stream().anyMatch(entry::startsWith);
  }
}
