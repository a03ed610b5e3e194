package io.stackweave.linker;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * An inner archive for the libraries that no command loads. The JDK reads a jar's whole directory
 * into one array, and an array of half a region, 512 KB in a small heap, can make G1 pause and mark
 * the whole heap. So these classes stay out of that directory, and have an index of their own.
 */
final class LaterPack {
  static final String ARCHIVE = "later.zip";
  static final String INDEX = "later.properties";

  private static final List<String> PACKAGES =
      List.of(
          "io/stackweave/otel/internal/shaded/",
          "io/micrometer/",
          "org/HdrHistogram/",
          "org/LatencyUtils/");

  private final ByteArrayOutputStream archive = new ByteArrayOutputStream();
  private final ZipOutputStream zip = new ZipOutputStream(archive);
  private final StringBuilder index = new StringBuilder();

  static boolean takes(String name) {
    return name.endsWith(".class") && PACKAGES.stream().anyMatch(name::startsWith);
  }

  void add(ZipEntry entry, byte[] bytes) throws IOException {
    index.append(entry.getName()).append('=').append(archive.size()).append('\n');
    zip.putNextEntry(entry);
    zip.write(bytes);
    zip.closeEntry();
  }

  boolean isEmpty() {
    return index.isEmpty();
  }

  byte[] finish() throws IOException {
    zip.close();
    return archive.toByteArray();
  }

  /** Where in the archive each entry begins. */
  byte[] index() {
    return index.toString().getBytes(StandardCharsets.ISO_8859_1);
  }
}
