package io.stackweave.internal.store.history;

import io.stackweave.internal.background.Job;
import io.stackweave.internal.background.Worker;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.host.room.HeapRoom;
import io.stackweave.internal.host.room.ShortageException;
import io.stackweave.internal.output.otf2.ArchiveWriter;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Writes finished periods on a thread of its own, so that a slow disk holds up nobody. When too
 * many wait, the oldest is dropped: after a crash, the newest matter most. Thread-safe.
 */
public final class HistoryWriter {
  private static final int MAX_WAITING = 16;
  private static final long SLOW_SECONDS = 5;

  /** A disk that hangs must not hold up the JVM's exit. */
  private static final Duration CLOSE_DEADLINE = Duration.ofSeconds(2);

  private final HistorySettings settings;
  private final PeriodDisk disk;
  private final Worker worker;
  private final Deque<Recording> waiting = new ArrayDeque<>();
  private long waitingBytes;
  private long written;
  private long lost;
  private String lastLoss = "";
  private @Nullable Long writingSince;

  public HistoryWriter(HistorySettings settings, Job job) {
    this(settings, new HistoryFolder(settings), job);
  }

  HistoryWriter(HistorySettings settings, PeriodDisk disk, Job job) {
    this.settings = settings;
    this.disk = disk;
    worker = new Worker(job, "History is not reaching the disk: ");
  }

  /** Tries the folder, so that a bad one is known before the first period ends. */
  public void start() {
    worker.offer(
        () -> {
          try {
            disk.prepare();
          } catch (IOException e) {
            throw explained(e);
          }
        });
  }

  /** Never waits. */
  public void add(Recording period) {
    boolean replacedAnother = false;
    synchronized (this) {
      waiting.add(period);
      waitingBytes += period.bytes();
      while (waiting.size() > MAX_WAITING
          || (waiting.size() > 1 && waitingBytes > settings.waitingBytes())) {
        waitingBytes -= waiting.remove().bytes();
        lose("the disk was too slow");
        replacedAnother = true;
      }
    }
    if (!replacedAnother) {
      worker.offer(this::writeNext);
    }
  }

  public synchronized String statusLine() {
    long seconds =
        writingSince == null ? 0 : TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - writingSince);
    return ("History goes to " + settings.folder() + ": " + written + " periods written, ")
        + (lost + " lost" + lastLoss + ".")
        + (seconds < SLOW_SECONDS
            ? ""
            : " The disk has not answered for "
                + seconds
                + " s; "
                + waiting.size()
                + " more wait.");
  }

  /** Writes what waits, if the disk is quick about it. */
  public void close() throws InterruptedException {
    worker.close(CLOSE_DEADLINE);
  }

  @SuppressWarnings("try")
  private void writeNext() {
    Recording period = take();
    if (period == null) {
      return;
    }
    try (HeapRoom.Claim unused =
        HeapRoom.claim(ArchiveWriter.heapNeeded(period), "Writing a period", "Raise -Xmx.")) {
      disk.write(period);
      finish(null);
    } catch (IOException e) {
      IllegalStateException failure = explained(e);
      finish(failure.getMessage());
      throw failure;
    } catch (RuntimeException | Error e) {
      finish(e instanceof ShortageException ? "the heap was too full" : e.toString());
      throw e;
    }
  }

  private synchronized @Nullable Recording take() {
    Recording period = waiting.poll();
    if (period != null) {
      waitingBytes -= period.bytes();
      writingSince = System.nanoTime();
    }
    return period;
  }

  private synchronized void finish(@Nullable String failure) {
    writingSince = null;
    if (failure == null) {
      written++;
    } else {
      lose(failure);
    }
  }

  private void lose(String why) {
    lost++;
    lastLoss = " (the last at " + Instant.now().truncatedTo(ChronoUnit.SECONDS) + ": " + why + ")";
  }

  /** For the commonest faults, the JDK's message is a path and nothing else. */
  private IllegalStateException explained(IOException fault) {
    String elsewhere = "set " + settings.prefix() + HistorySettings.FOLDER + " to another folder";
    String words = fault.getMessage() + "; make room there, or " + elsewhere;
    if (fault instanceof HistoryFolder.TooLargeException) {
      words = fault.getMessage();
    } else if (fault instanceof AccessDeniedException) {
      words = "this user cannot write to " + fault.getMessage() + "; " + elsewhere;
    } else if (fault instanceof FileAlreadyExistsException) {
      words = fault.getMessage() + " is not a folder; " + elsewhere;
    } else if (!String.valueOf(fault.getMessage()).matches(".*(No space|quota).*")) {
      words = fault.getMessage() + "; " + elsewhere;
    }
    return new IllegalStateException(words, fault);
  }
}
