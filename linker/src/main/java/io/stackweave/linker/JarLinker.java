package io.stackweave.linker;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.JarFile;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;

/** Rewrites a jar in place: what a first capture loads is linked ahead, and not compressed. */
public final class JarLinker {
  private static final String FOLDER = "isolated/";
  private static final String CLASS = ".class";
  private static final List<String> LOADED_FIRST =
      List.of("io/stackweave/", "com/sun/jna/", "com/github/benmanes/caffeine/");

  private JarLinker() {}

  public static void main(String[] arguments) throws IOException {
    Path jar = Path.of(arguments[0]);
    Path draft = jar.resolveSibling(jar.getFileName() + ".part");
    try (ZipFile in = new ZipFile(jar.toFile());
        ZipOutputStream out =
            new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(draft)))) {
      out.setLevel(Deflater.BEST_SPEED);
      LaterPack later = new LaterPack();
      for (ZipEntry entry : Collections.list(in.entries())) {
        String name = entry.getName();
        String isolated = name.startsWith(FOLDER) ? name.substring(FOLDER.length()) : "";
        try (InputStream content = in.getInputStream(entry)) {
          if (LaterPack.takes(isolated)) {
            later.add(entryLike(entry, isolated), content.readAllBytes());
          } else if (!isolated.endsWith("/")) {
            copy(entry, content.readAllBytes(), out);
          }
        }
      }
      if (!later.isEmpty()) {
        ZipEntry manifest = in.getEntry(JarFile.MANIFEST_NAME);
        write(FOLDER + LaterPack.ARCHIVE, later.finish(), true, manifest, out);
        write(FOLDER + LaterPack.INDEX, later.index(), false, manifest, out);
      }
    }
    Files.move(draft, jar, StandardCopyOption.ATOMIC_MOVE);
  }

  /** Returns the class and those made for its lambdas, by their internal names. */
  static Map<String, byte[]> link(byte[] classFile, boolean isolate) {
    Map<String, byte[]> classes = new LinkedHashMap<>();
    ClassReader reader = new ClassReader(classFile);
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    ClassVisitor linker = new CallSites(writer, classes);
    reader.accept(isolate ? LibraryIsolation.of(reader.getClassName(), linker) : linker, 0);
    classes.put(reader.getClassName(), writer.toByteArray());
    return classes;
  }

  private static void copy(ZipEntry entry, byte[] bytes, ZipOutputStream out) throws IOException {
    String name = entry.getName();
    String folder = name.startsWith(FOLDER) ? FOLDER : "";
    boolean loadedFirst =
        LOADED_FIRST.stream().anyMatch(prefix -> name.startsWith(folder + prefix));
    if (!loadedFirst || !name.endsWith(CLASS)) {
      write(name, bytes, loadedFirst && name.endsWith(".so"), entry, out);
      return;
    }
    for (Map.Entry<String, byte[]> linked : link(bytes, folder.equals(FOLDER)).entrySet()) {
      write(folder + linked.getKey() + CLASS, linked.getValue(), true, entry, out);
    }
  }

  private static void write(
      String name, byte[] bytes, boolean stored, ZipEntry original, ZipOutputStream out)
      throws IOException {
    ZipEntry entry = entryLike(original, name);
    if (stored) {
      CRC32 checksum = new CRC32();
      checksum.update(bytes);
      entry.setMethod(ZipEntry.STORED);
      entry.setSize(bytes.length);
      entry.setCrc(checksum.getValue());
    }
    out.putNextEntry(entry);
    out.write(bytes);
  }

  private static ZipEntry entryLike(ZipEntry original, String name) {
    ZipEntry entry = new ZipEntry(name);
    entry.setTimeLocal(original.getTimeLocal());
    return entry;
  }
}
