package io.stackweave.internal.outside;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.Settings;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.values.Inspection;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes dumps and profiles of a JVM without its help. The message of an {@link IOException} has the
 * cause and the cure. For one thread at a time.
 */
public final class Outside implements AutoCloseable {
  private final OutsideJvm jvm;
  private final Settings settings;

  public Outside(OutsideJvm jvm, Settings settings) {
    this.jvm = jvm;
    this.settings = settings;
  }

  public static Outside ofProcess(long pid, Settings settings) throws IOException {
    return new Outside(OutsideJvm.ofProcess(pid, settings), settings);
  }

  /** The root is a folder with the libraries of the machine that the core comes from, or null. */
  public static Outside ofCore(Path core, @Nullable Path root, Settings settings)
      throws IOException {
    return new Outside(OutsideJvm.ofCore(core, root, settings), settings);
  }

  /** Whether an event can be sampled with nothing loaded into the JVM. */
  public static boolean canProfile(Event event) {
    return event == Event.CPU || event == Event.WALL;
  }

  /** One stack from each thread whose name matches one of the globs; empty means all. */
  public Recording dump(String threads) throws IOException {
    return dump(threads, false);
  }

  /** The same, and with the values of each frame's variables if they are asked for. */
  public Recording dump(String threads, boolean values) throws IOException {
    return dump(CaptureOptions.of(Event.SNAPSHOT).withThreads(threads).withValues(values));
  }

  public Recording dump(CaptureOptions options) throws IOException {
    String threads = options.threads();
    try (Recorder recorder = new Recorder(jvm, settings)) {
      Inspection.Scope scope =
          new Inspection.Scope(
              options.values(),
              threads.isBlank(),
              jvm.access.isLive() && !jvm.access.isStopped(),
              recorder.collector.limitBytes());
      return new OutsideDump(jvm, recorder, new Inspection(jvm.hotSpot(), scope), options.kernel())
          .take(threads);
    }
  }

  /** Fails if another tracer has the process, so that a profile would miss all that runs. */
  public void requireStopping() throws IOException {
    jvm.access.requireStopping();
  }

  /** Samples until the duration is over, the process ends, or the caller says that it is enough. */
  public Recording profile(CaptureOptions options, BooleanSupplier enough) {
    if (!canProfile(options.event()) || !jvm.access.isLive()) {
      throw new IllegalArgumentException(
          "From outside, only cpu and wall can be profiled, and only in a live process");
    }
    try (Recorder recorder = new Recorder(jvm, settings)) {
      return new OutsideProfile(jvm, recorder, options).take(enough);
    }
  }

  @Override
  public void close() {
    jvm.close();
  }
}
