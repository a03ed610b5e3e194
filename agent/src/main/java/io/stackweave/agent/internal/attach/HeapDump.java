package io.stackweave.agent.internal.attach;

import io.stackweave.agent.internal.control.LinuxProcess;
import io.stackweave.internal.aggregate.Origin;
import io.stackweave.internal.background.Daemons;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.heap.hprof.Hprof;
import io.stackweave.internal.host.Host;
import io.stackweave.internal.host.room.ProcessLimits;
import io.stackweave.internal.output.text.Wording;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/**
 * Has a JVM write a heap dump, and reads it. The file loses its name as soon as the JVM has opened
 * it, so nothing stays behind, even if this command is killed during the dump.
 */
public final class HeapDump {
  private static final String PREFIX = "stackweave-heap-";

  private HeapDump() {}

  public static Recording read(LinuxProcess process) throws IOException, InterruptedException {
    ProcessCheck.requireRunning(process);
    Origin origin = new Origin(Host.NAME, process.pid(), "");
    try (AttachListener listener = AttachListener.of(process);
        GuestFolder folder = folderWithRoom(process)) {
      removeStale(folder);
      String name = PREFIX + GuestFolder.uniqueName() + ".hprof";
      long start = System.nanoTime();
      CompletableFuture<String> reply =
          CompletableFuture.supplyAsync(
              () -> dump(listener, folder.theirs(name)), task -> Daemons.start("heap-dump", task));
      try {
        while (!reply.isDone() && folder.age(name).isEmpty()) {
          Thread.sleep(1);
        }
        if (!Files.isRegularFile(folder.ours(name), LinkOption.NOFOLLOW_LINKS)) {
          throw new IOException("The JVM wrote no heap dump: " + reply.join().strip());
        }
        try (FileChannel file =
            FileChannel.open(
                folder.ours(name), StandardOpenOption.READ, LinkOption.NOFOLLOW_LINKS)) {
          folder.delete(name);
          String said = reply.join();
          if (!said.contains("created")) {
            throw new IOException("The JVM could not finish the heap dump: " + said.strip());
          }
          return Hprof.read(file, origin, System.nanoTime() - start);
        }
      } finally {
        folder.delete(name);
      }
    }
  }

  /** With all objects, so that the JVM does not also collect garbage. Returns what it says. */
  private static String dump(AttachListener listener, String path) {
    try {
      return listener.executePatiently("dumpheap", path, "-all");
    } catch (IOException e) {
      return String.valueOf(e.getMessage());
    }
  }

  /** A dump is about as large as the process, and in a folder that is in memory it counts twice. */
  private static GuestFolder folderWithRoom(LinuxProcess process) throws IOException {
    ProcessLimits limits = ProcessLimits.of(process.file(""));
    long bytes = limits.ownMemory() * 3 / 2;
    for (String path : List.of("/tmp", "/var/tmp")) {
      if (Files.isDirectory(process.resolve(path))
          && process.resolve(path).toFile().getUsableSpace() > bytes
          && (!isInMemory(process, path) || limits.spareMemory() > 2 * bytes)) {
        return GuestFolder.open(process, path);
      }
    }
    throw new IOException(
        "Neither /tmp nor /var/tmp of the JVM has room on a disk for a heap dump of up to "
            + Wording.size(bytes)
            + ". Write one elsewhere with jcmd's GC.heap_dump, and give that file to this"
            + " command.");
  }

  /** Of the mounts that a path is under, the last one listed counts. */
  private static boolean isInMemory(LinuxProcess process, String path) throws IOException {
    return Files.readAllLines(process.file("mounts"), StandardCharsets.ISO_8859_1).stream()
        .map(line -> line.split(" ", -1))
        .filter(fields -> fields.length > 2 && Path.of(path).startsWith(fields[1]))
        .reduce((earlier, later) -> later[1].length() >= earlier[1].length() ? later : earlier)
        .filter(fields -> fields[2].matches("tmpfs|ramfs|rootfs"))
        .isPresent();
  }

  /** From a command that was killed in the moment before the JVM opened the file. */
  private static void removeStale(GuestFolder folder) throws IOException {
    for (String name : Objects.requireNonNullElse(folder.ours("").toFile().list(), new String[0])) {
      if (name.startsWith(PREFIX) && folder.age(name).orElse(Duration.ZERO).toMinutes() > 5) {
        boolean unused = folder.ours(name).toFile().delete();
      }
    }
  }
}
