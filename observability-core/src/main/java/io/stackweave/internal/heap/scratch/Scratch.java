package io.stackweave.internal.heap.scratch;

import io.stackweave.internal.host.room.ProcessLimits;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * The temporary files of one analysis. Each is private, and loses its name as it is opened, so the
 * kernel frees it however this process ends. For one thread.
 */
public final class Scratch implements AutoCloseable {
  /** Writing to a mapped file on a full disk is a crash, and others need the disk too. */
  private static final long DISK_RESERVE = 128 << 20;

  private static final long MEMORY_RESERVE = 32 << 20;
  private static final long CHECK_PERIOD = TimeUnit.MILLISECONDS.toNanos(20);
  private static final String CURE = " Set TMPDIR to a folder on a disk with more room.";

  private final Path folder;
  private final boolean inMemory;
  private final BooleanSupplier cancelled;
  private final List<MappedFile> files = new ArrayList<>();
  private long nextCheck = System.nanoTime();

  public Scratch(BooleanSupplier cancelled) {
    this.cancelled = cancelled;
    folder = chooseFolder();
    inMemory = isInMemory(folder);
  }

  /** An empty file that reads as zeros, and grows as it is used. */
  public MappedFile file() {
    String name = "stackweave-" + Long.toHexString(ThreadLocalRandom.current().nextLong());
    try {
      MappedFile file =
          new MappedFile(
              FileChannel.open(
                  folder.resolve(name),
                  Set.of(
                      StandardOpenOption.CREATE_NEW,
                      StandardOpenOption.READ,
                      StandardOpenOption.WRITE,
                      StandardOpenOption.DELETE_ON_CLOSE),
                  PosixFilePermissions.asFileAttribute(
                      PosixFilePermissions.fromString("rw-------"))),
              true);
      files.add(file);
      return file;
    } catch (IOException e) {
      throw new IllegalStateException("No temporary file can be made in " + folder + "." + CURE, e);
    }
  }

  public Ints ints() {
    return new Ints(file());
  }

  /** Refuses unless there is room for so many more bytes. */
  public void require(long bytes) {
    if (folder.toFile().getUsableSpace() < bytes + DISK_RESERVE) {
      throw new IllegalStateException(
          "There is too little room in " + folder + " for the heap's graph." + CURE);
    }
    if (inMemory && ProcessLimits.OWN.spareMemory() < bytes + DISK_RESERVE) {
      throw new IllegalStateException(
          folder + " is kept in memory, and there is too little for the heap's graph." + CURE);
    }
  }

  /**
   * For each step of a long loop. The call that it sometimes makes also lets the loop stop at a
   * safepoint, which matters inside an application.
   */
  public void step(long count) {
    if ((count & 0x3fff) == 0) {
      check();
    }
  }

  /** Gives up if the work is no longer wanted, or room runs out. */
  public void check() {
    if (System.nanoTime() - nextCheck < 0) {
      return;
    }
    nextCheck = System.nanoTime() + CHECK_PERIOD;
    if (cancelled.getAsBoolean()) {
      throw new IllegalStateException("Reading the heap was stopped before it had a result");
    }
    require(0);
    if (ProcessLimits.OWN.spareMemory() < MEMORY_RESERVE) {
      throw new IllegalStateException(
          "Reading the heap was given up, because this container came near its memory limit");
    }
  }

  @Override
  public void close() {
    files.forEach(MappedFile::close);
  }

  /** A file in memory counts against a container's limit, and cannot give way. */
  private static Path chooseFolder() {
    String chosen = System.getenv("TMPDIR");
    if (chosen != null && !chosen.isBlank()) {
      return Path.of(chosen);
    }
    Path usual = Path.of(System.getProperty("java.io.tmpdir"));
    Path lasting = Path.of("/var/tmp");
    boolean poor = !Files.isWritable(usual) || isInMemory(usual);
    return poor && Files.isWritable(lasting) && !isInMemory(lasting) ? lasting : usual;
  }

  private static boolean isInMemory(Path folder) {
    try {
      return List.of("tmpfs", "ramfs", "rootfs").contains(Files.getFileStore(folder).type());
    } catch (IOException unknown) {
      return false;
    }
  }
}
