package io.stackweave.sequences;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.stackweave.BusyException;
import io.stackweave.Capture;
import io.stackweave.CaptureListener;
import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.UnknownCaptureException;
import io.stackweave.sequences.Program.Truth;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** Takes random steps in one JVM, and checks each result. Its arguments are a seed and a count. */
final class Sequence {
  private static final Settings SETTINGS =
      Settings.empty()
          .with("continuous.period", "500ms")
          .with("continuous.wall-interval", "20ms")
          .with("continuous.alloc-interval", "512KB")
          .with("continuous.lock-interval", "50ms")
          .with("symbols.path", "/nonexistent");
  private static final List<Event> PROFILES =
      List.of(
          Event.CPU,
          Event.WALL,
          Event.ALLOC,
          Event.LIVE,
          Event.LOCK,
          Event.NATIVE_ALLOC,
          Event.NATIVE_LIVE);
  private static final Duration SHORTEST = Duration.ofMillis(250);

  private final Random random;
  private final Program program = new Program();
  private final Map<Event, Running> running = new EnumMap<>(Event.class);
  private final Deque<Event> nextEvents = new ArrayDeque<>();
  private Stackweave stackweave = open();

  /** With the truths just before and just after its start. */
  private record Running(long id, Truth before, Truth after) {}

  private Sequence(long seed) throws Exception {
    random = new Random(seed);
  }

  public static void main(String[] arguments) {
    int status = 1;
    try {
      new Sequence(Long.parseLong(arguments[0])).run(Integer.parseInt(arguments[1]));
      status = 0;
    } catch (Exception | AssertionError failure) {
      // A failure is shown by its end, so the cause goes there, and not the capture's text alone.
      String message = String.valueOf(failure.getMessage());
      System.err.println(message.substring(0, Math.min(message.length(), 9_000)));
      System.err.println(message.substring(Math.max(0, message.length() - 500)));
      Stream.of(failure.getStackTrace()).limit(10).forEach(System.err::println);
    }
    Runtime.getRuntime().halt(status);
  }

  /** The steps are dealt as cards are, so that even a short run has every kind. */
  private void run(int count) throws Exception {
    List<Program.Body> deck = new ArrayList<>();
    deck.addAll(Collections.nCopies(9, this::start));
    deck.addAll(Collections.nCopies(6, this::stop));
    deck.addAll(Collections.nCopies(6, this::dump));
    deck.addAll(Collections.nCopies(5, this::fail));
    deck.addAll(Collections.nCopies(3, this::timedWall));
    deck.addAll(Collections.nCopies(2, () -> work(pick(PROFILES))));
    deck.addAll(List.of(this::lookBack, this::restartContinuous, System::gc, this::reopen));
    for (int step = 0; step < count; step++) {
      if (step % deck.size() == 0) {
        Collections.shuffle(deck, random);
      }
      deck.get(step % deck.size()).run();
    }
    stopAll();
    stackweave.close();
  }

  private static Stackweave open() {
    Stackweave opened = Stackweave.open(SETTINGS);
    opened.startContinuous();
    return opened;
  }

  private void start() throws Exception {
    if (nextEvents.isEmpty()) {
      List<Event> events = new ArrayList<>(PROFILES);
      Collections.shuffle(events, random);
      nextEvents.addAll(events);
    }
    Event event = nextEvents.remove();
    if (running.containsKey(event)) {
      stop(event);
    }
    String interval =
        switch (event) {
          case CPU, WALL, LOCK -> pick(List.of("5ms", "10ms", "20ms"));
          default -> pick(List.of("32KB", "64KB"));
        };
    String threads = random.nextInt(3) == 0 ? " threads=w*,*er" : "";
    CaptureOptions options =
        CaptureOptions.parse("duration=1h event=" + event + " interval=" + interval + threads)
            .withGc(event == Event.LIVE);
    log("start " + options);
    Truth before = program.truth();
    running.put(event, new Running(stackweave.start(options), before, program.truth()));
  }

  private void stop() throws Exception {
    if (!running.isEmpty()) {
      stop(pick(List.copyOf(running.keySet())));
    }
  }

  private void stopAll() throws Exception {
    while (!running.isEmpty()) {
      stop();
    }
  }

  private void stop(Event event) throws Exception {
    work(event);
    Running stopped = running.remove(event);
    Thread.sleep(
        Math.max(0, SHORTEST.minusNanos(program.truth().since(stopped.after).time()).toMillis()));
    log("stop " + event);
    Truth least = program.truth().since(stopped.after);
    Capture capture = stackweave.stop(stopped.id);
    new Expectations(capture, least, program.truth().since(stopped.before)).check();
    assertThat(stackweave.stop(stopped.id).count()).isEqualTo(capture.count());
    log("checked " + event);
    if (!running.containsKey(Event.LIVE) && !running.containsKey(Event.NATIVE_LIVE)) {
      program.forget();
    }
  }

  private void work(Event event) throws Exception {
    boolean newThread = random.nextBoolean();
    log("work for " + event + (newThread ? " on a new thread" : ""));
    switch (event) {
      case CPU -> program.useCpu(newThread);
      case ALLOC, LIVE -> program.useHeap(newThread);
      case NATIVE_ALLOC, NATIVE_LIVE -> program.useNativeMemory(newThread);
      default -> {}
    }
  }

  private void dump() {
    int count = 1 + random.nextInt(6);
    log(count + " dumps");
    for (int i = 0; i < count; i++) {
      Expectations.checkDump(stackweave.snapshot(random.nextBoolean() ? "" : "writer-*,*er"));
    }
    log("checked dump");
  }

  /** One that ends by itself. */
  private void timedWall() throws Exception {
    if (running.containsKey(Event.WALL)) {
      stop(Event.WALL);
    }
    log("wall for " + SHORTEST);
    Truth before = program.truth();
    CaptureOptions options =
        CaptureOptions.parse("event=wall interval=10ms").withDuration(SHORTEST);
    Capture capture = stackweave.await(stackweave.start(options));
    Truth asked = new Truth(SHORTEST.toNanos(), 0, 0, 0, 0, 0, 0);
    new Expectations(capture, asked, program.truth().since(before)).check();
  }

  private void lookBack() throws Exception {
    log("look back");
    Truth before = program.truth();
    Thread.sleep(SHORTEST.toMillis());
    work(Event.CPU);
    Truth least = program.truth().since(before);
    Duration window = Duration.ofNanos(least.time());
    Capture cpu = stackweave.recent(Event.CPU, window, "");
    Truth most = program.truth().since(before);
    // The window ends somewhere within that call, so after a slow one it may have left the work.
    if (most.time() - least.time() < SHORTEST.toNanos()) {
      new Expectations(cpu, least, most).checkCpu();
    }
    new Expectations(stackweave.recent(Event.WALL, window, ""), least, most).checkWall();
    log("checked recent");
  }

  private void restartContinuous() {
    log("restart continuous mode");
    stackweave.stopContinuous();
    assertThat(stackweave.continuous()).isFalse();
    stackweave.startContinuous();
  }

  /** Closes it in the midst of one capture. */
  private void reopen() throws Exception {
    stopAll();
    log("reopen");
    stackweave.start(CaptureOptions.of(pick(PROFILES)));
    stackweave.close();
    stackweave = open();
  }

  /** Whatever goes wrong, the captures that run must not notice. */
  private void fail() throws Exception {
    int kind = random.nextInt(7);
    log("failure " + kind);
    switch (kind) {
      case 0 -> {
        for (Event event : running.keySet()) {
          assertThatThrownBy(() -> stackweave.start(CaptureOptions.of(event)))
              .isInstanceOf(BusyException.class);
        }
      }
      case 1 -> {
        for (Running capture : running.values()) {
          assertThatThrownBy(() -> stackweave.capture(capture.id))
              .isInstanceOf(BusyException.class);
        }
        assertThatThrownBy(() -> stackweave.stop(Long.MAX_VALUE))
            .isInstanceOf(UnknownCaptureException.class);
      }
      case 2 -> {
        for (Running capture : running.values()) {
          Thread.currentThread().interrupt();
          assertThatThrownBy(() -> stackweave.await(capture.id))
              .isInstanceOf(RuntimeException.class);
          assertThat(Thread.interrupted()).isTrue();
        }
      }
      case 3 -> {
        Capture none = stackweave.snapshot("no such thread");
        assertThat(none.count()).isZero();
        assertThatThrownBy(() -> none.save("json", Path.of("/dev/null/folder")))
            .isInstanceOf(IOException.class);
      }
      case 4 -> {
        Thread ended = new Thread(() -> {});
        ended.start();
        ended.join();
        assertThat(stackweave.threadContext(ended)).isNull();
      }
      case 5 ->
          stackweave.addListener(
              new CaptureListener() {
                @Override
                public void captureFinished(Capture capture) {
                  throw new IllegalStateException("a listener's own fault");
                }
              });
      default -> visit();
    }
  }

  /** A second copy comes, starts a capture, and goes without stopping it. */
  private void visit() {
    Event event = pick(PROFILES);
    try (Stackweave other = Stackweave.open(SETTINGS)) {
      try {
        other.start(CaptureOptions.of(event));
      } catch (BusyException taken) {
        assertThat(running).as(taken.getMessage()).containsKey(event);
      }
      Expectations.checkDump(other.snapshot(""));
    }
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static void log(String step) {
    System.out.println(step);
  }
}
