package io.stackweave.agent.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.Settings;
import io.stackweave.agent.internal.control.Connection;
import io.stackweave.agent.internal.control.Request;
import io.stackweave.internal.definitions.Recording;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "profile",
    description = "Samples a JVM's stacks. Ctrl-C ends it early and keeps what was sampled.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ProfileCommand implements Callable<Integer> {
  @ParentCommand private Main main;
  @Mixin private Target target;

  @Option(
      names = {"-e", "--event"},
      paramLabel = "EVENT",
      description = "cpu (the default), or wall for waiting threads too.")
  private String event = "cpu";

  @Option(
      names = {"-d", "--duration"},
      paramLabel = "TIME",
      description = "How long to sample. The default is 30s.")
  private String duration = "";

  @Option(
      names = {"-i", "--interval"},
      paramLabel = "TIME",
      description = "The time between samples. The default is 10ms, and 50ms for wall.")
  private String interval = "";

  @Mixin private SharedOptions shared;

  @Override
  public Integer call() throws Exception {
    CaptureOptions options = options();
    Destination destination = shared.destination();
    byte[] archive;
    try (Connection connection = target.connect(main.jar)) {
      CompletableFuture<Void> interrupted = Interrupt.catchSignals();
      // The archive is turned into the wanted format here, at no cost to the application.
      Request request = new Request(Request.Kind.PROFILE, options.toString(), "otf2");
      String id = new String(target.await(connection.ask(request)), UTF_8);
      CompletableFuture<byte[]> result = connection.nextReply();
      String title = options.event() + " profile " + id + " of process " + target.pid();
      Progress.await(title, options.duration(), CompletableFuture.anyOf(interrupted, result));
      connection.finishProfile();
      archive = target.await(result);
    }
    save(archive, destination);
    return 0;
  }

  private CaptureOptions options() {
    CaptureOptions defaults =
        Stream.of(Event.CPU, Event.WALL)
            .filter(sampled -> sampled.name().equalsIgnoreCase(event.strip()))
            .map(CaptureOptions::of)
            .findFirst()
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "Unknown event \"" + event + "\"; allowed: cpu, wall"));
    Settings times = Settings.empty().with(Map.of("duration", duration, "interval", interval));
    return defaults
        .withDuration(times.duration("duration", defaults.duration()))
        .withInterval(times.duration("interval", defaults.interval()))
        .withThreads(shared.threads());
  }

  private static void save(byte[] archive, Destination destination) throws IOException {
    Recording recording = Archives.read(archive);
    try {
      destination.write(recording);
    } catch (IOException e) {
      if (destination.file() == null) {
        throw e;
      }
      throw new IOException(
          e.getMessage()
              + "\nThe profile is kept for the convert command in "
              + Files.write(Files.createTempFile("stackweave-", ".otf2.zip"), archive),
          e);
    }
    if (destination.file() != null) {
      System.err.printf(
          Locale.ROOT,
          "Wrote %s: %,d samples in %.1f s, %,d lost%n",
          destination.file(),
          recording.samples().totalWeight(),
          recording.header().durationNanos() / 1e9,
          recording.header().lost());
    }
  }
}
