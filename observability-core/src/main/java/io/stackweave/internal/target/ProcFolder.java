package io.stackweave.internal.target;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** A process's folder in {@code /proc}. Its threads have the ids by which samples know them. */
public interface ProcFolder {
  ProcFolder OWN = at("/proc/self/");

  InputStream open(String name) throws IOException;

  String readLink(String name) throws IOException;

  /** The names in one of its folders; none if that cannot be read. */
  List<String> list(String name);

  /** The folder ends with a slash. */
  static ProcFolder at(String folder) {
    return new ProcFolder() {
      /** Not through a channel, which would need direct memory. */
      @Override
      public InputStream open(String name) throws IOException {
        return new FileInputStream(folder + name);
      }

      @Override
      public List<String> list(String name) {
        String[] names = new File(folder + name).list();
        return names == null ? List.of() : Arrays.asList(names);
      }

      @Override
      public String readLink(String name) throws IOException {
        return Files.readSymbolicLink(Path.of(folder + name)).toString();
      }
    };
  }
}
