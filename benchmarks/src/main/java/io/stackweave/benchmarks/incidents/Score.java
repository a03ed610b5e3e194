package io.stackweave.benchmarks.incidents;

import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.incidents.Incident;
import io.stackweave.testing.incidents.Incidents;
import io.stackweave.testing.incidents.Stage;
import io.stackweave.testing.incidents.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Stages incidents, has each diagnosed, and prints a line for each and the score. */
public final class Score {
  /** What {@code diagnose} may take by default. The peer gets at least as long. */
  private static final Duration LOOK = Duration.ofSeconds(20);

  private final Options options;
  private final Path folder;

  private record Result(Incident incident, Verdict ours, Verdict peer) {}

  private Score(Options options) {
    this.options = options;
    folder = Path.of(System.getProperty("results"), "jdk" + options.jdk.feature()).toAbsolutePath();
  }

  public static void main(String[] arguments) throws Exception {
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () ->
                    ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly)));
    try {
      new Score(new Options(arguments)).run();
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage());
      System.exit(2);
    }
  }

  private void run() throws Exception {
    if (options.list) {
      for (String set : Incidents.SETS) {
        Incidents.of(set).stream()
            .filter(options.incidents::contains)
            .forEach(one -> System.out.printf("%-9s %-24s %s%n", set, one.name(), expected(one)));
      }
    } else if (options.hold) {
      try (Stage stage = stage(options.incidents.get(0))) {
        System.out.println(stage.target());
        stage.jvm().process().waitFor();
      }
    } else {
      scoreAll();
    }
  }

  private void scoreAll() throws IOException, InterruptedException, ExecutionException {
    Files.createDirectories(folder);
    ExecutorService jobs = Executors.newFixedThreadPool(options.jobs);
    List<Future<Result>> begun = new ArrayList<>();
    for (Incident incident : options.incidents) {
      incident
          .whyNotOn(options.jdk)
          .ifPresentOrElse(
              why -> System.out.printf("--   %-24s not staged: it %s%n", incident.name(), why),
              () -> begun.add(jobs.submit(() -> score(incident))));
    }
    jobs.shutdown();
    List<Result> results = new ArrayList<>();
    for (Future<Result> result : begun) {
      results.add(result.get());
    }
    System.out.printf(
        "%nJDK %d, model-labelled, %d not staged. The results are in %s%n",
        options.jdk.feature(), options.incidents.size() - results.size(), folder);
    sumUp("diagnose", results, Result::ours);
    if (options.peer) {
      sumUp("Mission Control", results, Result::peer);
    }
  }

  /** Whatever fails counts as a miss, and the line says why. */
  private Result score(Incident incident) throws InterruptedException {
    Path base = folder.resolve(incident.name());
    Verdict ours = null;
    Verdict peer = new Verdict(false, 0, "not asked", "");
    Duration took = Duration.ZERO;
    try (Stage stage = stage(incident)) {
      long start = System.nanoTime();
      ours = diagnose(incident, stage, base);
      took = Duration.ofNanos(System.nanoTime() - start);
      if (options.peer) {
        peer =
            MissionControl.judge(
                incident, stage, options.jdk, took.compareTo(LOOK) > 0 ? took : LOOK, base);
      }
    } catch (IOException | RuntimeException | AssertionError e) {
      peer = failure(e.toString());
      ours = ours == null ? peer : ours;
    }
    String peers =
        options.peer
            ? " | peer " + (peer.right() ? "ok: " : "MISS: ") + peer.got() + " " + peer.summary()
            : "";
    System.out.printf(
        "%-4s %-24s %2d s | expected %s | got %s | %s%s%n",
        ours.right() ? "ok" : "MISS",
        incident.name(),
        took.toSeconds(),
        expected(incident),
        ours.got(),
        ours.summary(),
        peers);
    return new Result(incident, ours, peer);
  }

  private static Verdict diagnose(Incident incident, Stage stage, Path base) throws IOException {
    try (Child command =
        Command.of(System.getProperty("launcher"), "diagnose", stage.target(), "-f", "json")
            .start()) {
      int code = command.awaitExit();
      Files.writeString(Path.of(base + ".json"), command.out());
      Files.writeString(
          Path.of(base + ".log"),
          String.join("\n", command.err(), stage.requests(), stage.jvm().out(), stage.jvm().err()));
      if (incident.host() != Incident.Host.CRASHED_JOB && !stage.jvm().process().isAlive()) {
        return failure("the JVM ended; see " + base + ".log");
      }
      return code == 0 ? Verdict.of(incident, command.out()) : failure(command.err());
    }
  }

  private Stage stage(Incident incident) throws IOException, InterruptedException {
    // The folder is in the JVM's arguments, so it must not tell the incident.
    return Stage.of(
        incident,
        options.jdk,
        Files.createTempDirectory(Path.of(System.getProperty("scratch")), "shop"));
  }

  private static Verdict failure(String message) {
    return new Verdict(
        false, 0, "an error", message.strip().lines().limit(3).collect(Collectors.joining(" ")));
  }

  private static String expected(Incident incident) {
    return incident.isHealthy()
        ? "no warning"
        : incident.troubles().stream().map(Object::toString).collect(Collectors.joining(", and "));
  }

  private static void sumUp(String tool, List<Result> results, Function<Result, Verdict> verdict) {
    List<Result> sick = results.stream().filter(one -> !one.incident().isHealthy()).toList();
    List<Result> healthy = results.stream().filter(one -> one.incident().isHealthy()).toList();
    System.out.printf(
        "%s: solved %d of %d incidents, named %d of their %d troubles, warned of %d of %d healthy"
            + " JVMs%n",
        tool,
        sick.stream().map(verdict).filter(Verdict::right).count(),
        sick.size(),
        sick.stream().map(verdict).mapToLong(Verdict::found).sum(),
        sick.stream().mapToLong(one -> one.incident().troubles().size()).sum(),
        healthy.stream().map(verdict).filter(one -> !one.right()).count(),
        healthy.size());
  }
}
