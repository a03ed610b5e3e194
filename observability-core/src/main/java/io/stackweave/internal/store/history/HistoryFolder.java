package io.stackweave.internal.store.history;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.otf2.ArchiveWriter;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** This run's side of a history folder: it adds periods, and deletes old ones. For one thread. */
final class HistoryFolder implements PeriodDisk {
  private static final FileAttribute<?> PRIVATE =
      PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));

  private final Path history;
  private final Duration retention;
  private final SizeLimit limit;
  private final String sizeSetting;
  private @Nullable RunFolder run;
  private Instant lastEnd = Instant.EPOCH;

  HistoryFolder(HistorySettings settings) {
    history = settings.folder();
    retention = settings.retention();
    limit = new SizeLimit(history, settings.sizeBytes());
    sizeSetting = settings.prefix() + HistorySettings.SIZE;
  }

  @Override
  public void prepare() throws IOException {
    if (!Files.isDirectory(history)) {
      Files.createDirectories(history, RunFolder.PRIVATE);
    }
    if (!Files.isWritable(history)) {
      throw new AccessDeniedException(history.toString());
    }
  }

  /** A rename makes it appear whole. Nothing is synced: what the kernel has survives a crash. */
  @Override
  public void write(Recording period) throws IOException {
    Header header = period.header();
    RunFolder own = ownFolder(header);
    PeriodFile file = PeriodFile.in(own.path(), nextEnd(header), header.event());
    // First, so that a full disk has room again.
    deleteExpired(own, file.end().minus(retention));
    Path draft = file.draftPath();
    try {
      try (OutputStream out =
          new BufferedOutputStream(
              Channels.newOutputStream(
                  Files.newByteChannel(draft, Set.of(CREATE_NEW, WRITE), PRIVATE)))) {
        ArchiveWriter.compact(period).writeZip(out);
      }
      long bytes = SizeLimit.onDisk(Files.size(draft));
      if (bytes > limit.bytes()) {
        throw new TooLargeException(
            "one period takes " + (bytes >> 10) + " KB; raise " + sizeSetting);
      }
      limit.enforce();
      Files.move(draft, file.path(), ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /** Anyone may have deleted it since the last period. */
  private RunFolder ownFolder(Header header) throws IOException {
    if (run == null) {
      prepare();
      run = RunFolder.create(history, header);
    } else if (!Files.isDirectory(run.path(), NOFOLLOW_LINKS)) {
      prepare();
      Files.createDirectory(run.path(), RunFolder.PRIVATE);
    }
    return run;
  }

  /** Always later than the last, so that names differ and keep their order. */
  private Instant nextEnd(Header header) {
    Instant end =
        Instant.EPOCH
            .plusNanos(header.startNanos() + header.durationNanos())
            .truncatedTo(ChronoUnit.MILLIS);
    lastEnd = end.isAfter(lastEnd) ? end : lastEnd.plusMillis(1);
    return lastEnd;
  }

  /** Only in this run. What an earlier run left is what it was doing when it died. */
  private static void deleteExpired(RunFolder own, Instant until) throws IOException {
    for (PeriodFile file : own.files()) {
      if (!file.end().isAfter(until)) {
        Files.deleteIfExists(file.path());
      }
    }
  }

  /** Its message has the cure. */
  static final class TooLargeException extends IOException {
    private static final long serialVersionUID = 1;

    TooLargeException(String message) {
      super(message);
    }
  }
}
