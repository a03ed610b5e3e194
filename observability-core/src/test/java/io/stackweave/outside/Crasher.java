package io.stackweave.outside;

import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Crashes in crasher.c, in the way that its second argument's words say. */
public final class Crasher {
  private static final List<MappedByteBuffer> MAPPED = new ArrayList<>();

  private Crasher() {}

  static native int crash(String how);

  public static void main(String[] arguments) throws IOException {
    System.load(arguments[0]);
    if (arguments[1].contains("mapped")) {
      mapManyFiles();
    }
    new Thread(() -> crash(arguments[1]), "request").start();
  }

  /** Their paths add up to more than the 16 MB that any kernel would put in a core. */
  private static void mapManyFiles() throws IOException {
    Path folder = Files.createDirectories(Path.of(("d".repeat(250) + "/").repeat(14)));
    try (FileChannel file = FileChannel.open(Files.write(folder.resolve("part"), new byte[1]))) {
      while (MAPPED.size() < 5_000) {
        MAPPED.add(file.map(FileChannel.MapMode.READ_ONLY, 0, 1));
      }
    }
  }
}
