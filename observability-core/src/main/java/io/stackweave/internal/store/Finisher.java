package io.stackweave.internal.store;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.internal.aggregate.UnnamedRecording;
import io.stackweave.internal.background.Problems;
import io.stackweave.internal.background.Supervisor;
import io.stackweave.internal.background.Worker;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.host.room.HeapRoom;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.internal.output.slice.Slice;
import io.stackweave.internal.probe.PriorityBoost;
import io.stackweave.internal.store.history.HistoryWriter;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Names the native frames of what has been gathered, and passes it to the store or the history, and
 * to the listeners. It has a thread of its own, so that a slow debug file never fills the ring.
 */
public final class Finisher {

  private static final String SHORTER = "Take a shorter one, pick fewer threads, or raise -Xmx.";

  private final CaptureStore store;
  private final History history;
  private final @Nullable HistoryWriter disk;
  private final Naming symbols;
  private final Stage naming;
  private final Announcer announcer;

  public Finisher(
      CaptureStore store,
      History history,
      @Nullable HistoryWriter disk,
      Naming symbols,
      long maxWaitingBytes,
      Problems problems,
      Supervisor supervisor) {
    this.store = store;
    this.history = history;
    this.disk = disk;
    this.symbols = symbols;
    Stage.Backlog backlog = new Stage.Backlog(maxWaitingBytes, problems);
    naming =
        new Stage(
            new Worker(supervisor.job("stackweave-symbols"), "A capture or a period was lost: "),
            backlog);
    announcer = new Announcer(backlog, supervisor);
  }

  public Announcer announcer() {
    return announcer;
  }

  public void finish(RunningCapture capture, UnnamedRecording gathered) {
    keep(capture, () -> name(gathered), List.of(Announcer.News.CAPTURE));
  }

  /** For a capture that has no frames to name. */
  public void finish(RunningCapture capture, Recording whole) {
    keep(capture, () -> whole, List.of(Announcer.News.CAPTURE));
  }

  public void finishStall(RunningCapture capture, UnnamedRecording gathered) {
    keep(capture, () -> name(gathered), List.of(Announcer.News.CAPTURE, Announcer.News.STALL));
  }

  /** How far back the history reaches, once the periods that have ended are in it. */
  public CompletableFuture<Duration> historyLength(Event event) {
    return CompletableFuture.supplyAsync(() -> history.length(event), naming::execute);
  }

  /** Makes a capture of the last periods, those that are still being named too. */
  public void finishFromHistory(RunningCapture capture, Duration leftOut) {
    CaptureOptions options = capture.options();
    keep(
        capture,
        () -> {
          HeapRoom.require(
              (leftOut.isZero() ? 1 : 2) * history.bytes(),
              "Joining the last periods",
              "Raise -Xmx.");
          Recording joined =
              history.join(capture.id(), options.event(), options.duration(), options.reason());
          return leftOut.isZero() ? joined : Slice.withoutEnd(joined, leftOut.toNanos());
        },
        List.of(Announcer.News.CAPTURE));
  }

  public void finishPeriod(UnnamedRecording gathered) {
    naming.offer(
        gathered.bytes(),
        () -> {
          Recording period = name(gathered);
          history.add(period);
          if (disk != null) {
            disk.add(period);
          }
          announcer.announce(Announcer.News.PERIOD, new RecordedCapture(period));
        });
  }

  public void fail(RunningCapture capture, Throwable cause) {
    store.fail(capture, cause);
  }

  /** After the periods that are still being named. */
  public void forgetHistory() {
    naming.execute(history::clear);
  }

  public void close(Duration deadline) throws InterruptedException {
    naming.close(deadline);
    if (disk != null) {
      disk.close();
    }
    announcer.close(deadline);
  }

  private void keep(
      RunningCapture capture, Supplier<Recording> recording, List<Announcer.News> news) {
    naming.execute(() -> keepNow(capture, recording, news));
  }

  private void keepNow(
      RunningCapture capture, Supplier<Recording> recording, List<Announcer.News> news) {
    PriorityBoost urgency = new PriorityBoost();
    try {
      urgency.set(true);
      RecordedCapture result = new RecordedCapture(recording.get());
      store.finish(capture, result);
      for (Announcer.News one : news) {
        announcer.announce(one, result);
      }
    } catch (RuntimeException | Error e) {
      // A refusal is for whoever asked. Anything else is a fault, and is for the supervisor too.
      store.fail(capture, e);
      if (!(e instanceof IllegalStateException)) {
        throw e;
      }
    } finally {
      urgency.set(false);
    }
  }

  @SuppressWarnings("try")
  private Recording name(UnnamedRecording gathered) {
    try (HeapRoom.Claim unused =
        HeapRoom.claim(gathered.bytes(), "Naming a capture's frames", SHORTER)) {
      return gathered.name(symbols.names());
    }
  }
}
