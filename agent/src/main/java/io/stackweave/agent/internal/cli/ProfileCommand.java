package io.stackweave.agent.internal.cli;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.Settings;
import io.stackweave.agent.internal.attach.RunningJvm;
import io.stackweave.agent.internal.cli.source.JvmChoice;
import io.stackweave.agent.internal.cli.source.SourceChoice;
import io.stackweave.internal.output.FormatRequest;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "profile",
    description =
        "Shows where a JVM spends its time or memory. Ctrl-C ends it early and keeps the result.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ProfileCommand implements Callable<Integer> {
  @ParentCommand private Main main;

  @Parameters(index = "0", arity = "0..1", paramLabel = "PID", description = JvmChoice.PID_HELP)
  private String subject = "";

  @Mixin private SourceChoice jvm;

  @Option(
      names = {"-e", "--event"},
      paramLabel = "EVENT",
      description = {
        "What to measure. The default is cpu.",
        "cpu: where threads use the processor",
        "wall: where threads spend time, running or waiting",
        "lock: where threads wait for locks",
        "alloc: what allocates on the Java heap",
        "live: the part of that which is still in use",
        "native-alloc: what allocates native memory",
        "native-live: the part of that which is not freed",
        "thread-live: what starts threads that stay alive",
        "fd-live: what opens files and sockets that stay open",
        "page-faults: what touches new memory, or reads it in",
        "context-switches: where threads leave the processor",
        "cycles, instructions, cache-misses, branch-misses: hardware counters"
      })
  private String event = "cpu";

  @Option(
      names = {"-d", "--duration"},
      paramLabel = "TIME",
      description = "How long to sample, as in 90s or 5m. The default is 30s.")
  private String duration = "";

  @Option(
      names = {"-i", "--interval"},
      paramLabel = "TIME|SIZE",
      description =
          "How far apart samples are. The default is 10ms, 50ms for wall, and 512KB for the events"
              + " that measure memory. For page-faults and the other counters it is a number of"
              + " events.")
  private String interval = "";

  @Option(
      names = "--gc",
      description =
          "End a live profile with a full garbage collection, so that it shows no garbage. That"
              + " pauses the application.")
  private boolean gc;

  @Option(
      names = "--kernel",
      description =
          "Add the kernel's frames, to cpu, wall or a counter. This command then needs root, and"
              + " the JVM does not.")
  private boolean kernel;

  @Option(
      names = "--last",
      paramLabel = "TIME",
      description =
          "Take no new samples, and show this much of what continuous mode has kept, as in 2m.")
  private String last = "";

  @Mixin private SharedOptions shared;
  @Mixin private SliceOptions slice;

  @Override
  public Integer call() throws Exception {
    CaptureOptions options = options();
    // Continuous mode has sampled every thread, so the choice among them comes afterwards.
    String threads = last.isBlank() ? "" : FormatRequest.option("thread", shared.threads());
    Destination destination = shared.destination().with(slice.options() + threads);
    FormatRequest.parse(destination.format()).checkFor(options.event(), options.duration());
    long pid = RunningJvm.pidOf(subject);
    String summary =
        destination.keep(
            last.isBlank()
                ? jvm.capture(pid, main.jar, options.event(), source -> source.profile(options))
                : jvm.recent(pid, main.jar, options));
    if (destination.file() != null) {
      System.err.println(summary);
    }
    return 0;
  }

  private CaptureOptions options() {
    CaptureOptions defaults = CaptureOptions.of(CaptureOptions.event(event));
    if (defaults.event() == Event.SNAPSHOT) {
      throw new IllegalArgumentException("A snapshot is not a profile; use the dump command");
    }
    if (!last.isBlank()) {
      if (!duration.isBlank() || !interval.isBlank() || gc || kernel) {
        throw new IllegalArgumentException(
            "--last takes no new samples, so leave out --duration, --interval, --gc and --kernel");
      }
      return defaults.withDuration(HistoryOptions.window(last));
    }
    Settings given = Settings.empty().with("duration", duration);
    return defaults
        .withDuration(given.duration("duration", defaults.duration()))
        .withInterval(interval)
        .withGc(gc)
        .withKernel(kernel)
        .withThreads(shared.threads());
  }
}
