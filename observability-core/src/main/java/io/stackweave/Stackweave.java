package io.stackweave;

import io.stackweave.internal.spi.Implementations;
import io.stackweave.walker.FrameWalker;
import io.stackweave.walker.ThreadContext;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes captures of this JVM's threads, with Java and native frames in one stack. Thread-safe. Not
 * meant to be implemented outside Stackweave: later releases add methods.
 *
 * <pre>{@code
 * try (Stackweave stackweave = Stackweave.open()) {
 *   System.out.println(stackweave.snapshot("").render("text"));
 * }
 * }</pre>
 *
 * <p>Bad input gets an {@link IllegalArgumentException}. When {@link #available} is false, a
 * request for a capture gets an {@link IllegalStateException} with the cause. The id 0 means the
 * latest finished capture.
 */
public interface Stackweave extends AutoCloseable {
  /** Opens it with the settings of the environment and the system properties. */
  static Stackweave open() {
    return open(Settings.fromEnvironment());
  }

  /** Loads the probe. A failure to load is not thrown: {@link #status} says why. */
  static Stackweave open(Settings settings) {
    return Implementations.<Settings, Stackweave>engines().open(settings);
  }

  boolean available();

  /** For people: what works and, for what does not, the cause and the cure. */
  String status();

  /**
   * Takes one stack from each thread whose name matches one of the comma-separated globs; empty
   * means all.
   */
  Capture snapshot(String threads);

  /**
   * Starts a capture and returns its id without waiting.
   *
   * @throws BusyException if a profile of the same event is running
   */
  long start(CaptureOptions options);

  /** Waits for a capture to finish. */
  Capture await(long id);

  /** Ends a capture early, and returns it when it is ready. */
  Capture stop(long id);

  /**
   * A finished capture.
   *
   * @throws UnknownCaptureException if none is kept under that id
   * @throws BusyException if it is still running
   * @throws IllegalStateException with the cause, if it failed
   */
  Capture capture(long id);

  /** The running and the kept captures, oldest first. */
  List<CaptureSummary> captures();

  /** The last captures that failed, oldest first, each with its {@link CaptureSummary#failure}. */
  default List<CaptureSummary> failures() {
    return List.of();
  }

  /**
   * Starts continuous mode, as the {@code continuous.*} settings describe it. Does nothing if it is
   * on.
   */
  void startContinuous();

  /** Ends the current period and stops continuous mode. Does nothing if it is off. */
  void stopContinuous();

  boolean continuous();

  /**
   * Turns the last samples of continuous mode, for {@code CPU} or {@code WALL}, into a kept
   * capture.
   */
  Capture recent(Event event, Duration window, String reason);

  /**
   * Takes a platform thread's registers and stack, for a {@link FrameWalker}. Returns null if the
   * thread is not alive, or does not answer.
   */
  @Nullable ThreadContext threadContext(Thread thread);

  /** The same for any thread of the process, by the kernel's id. */
  @Nullable ThreadContext threadContext(int tid);

  void addListener(CaptureListener listener);

  void removeListener(CaptureListener listener);

  /** The folder that the {@code output-dir} setting names, created if need be. */
  Path outputDirectory() throws IOException;

  /**
   * Ends every capture, delivers the last period of continuous mode, and stops Stackweave's
   * threads.
   */
  @Override
  void close();
}
