package io.stackweave.internal.vitals.kernel;

import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.host.room.KernelFiles;
import io.stackweave.internal.vitals.gauge.Gauge;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** How many descriptors a process has open. */
public final class DescriptorGauge implements Gauge {
  /** The JDK lists a folder through two descriptors. */
  private static final int TAKEN_BY_LISTING = 2;

  private final Path folder;
  private final boolean own;

  /**
   * @param process its folder under /proc
   */
  public DescriptorGauge(Path process) {
    folder = process.resolve("fd");
    own = process.endsWith("self");
  }

  @Override
  public void read(Reading into) {
    // Since Linux 6.2 the folder's size is the count, and asking for that takes no descriptor.
    long size = folder.toFile().length();
    into.putIfKnown(Counter.DESCRIPTORS, size > 0 ? size : count());
  }

  private long count() {
    long count = own ? -TAKEN_BY_LISTING : 0;
    try (DirectoryStream<Path> open = Files.newDirectoryStream(folder)) {
      for (Path unused : open) {
        count++;
      }
      return count > 0 ? count : KernelFiles.ABSENT;
    } catch (IOException | DirectoryIteratorException deniedOrGone) {
      return KernelFiles.ABSENT;
    }
  }
}
