package io.stackweave.agent.internal.cli;

import io.stackweave.internal.output.FormatRequest;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Flags for the format options that choose a part of a capture. */
final class SliceOptions {
  @Option(
      names = "--from",
      paramLabel = "TIME",
      description = "Leave out what came before this time: 5s after the start, or 09:48:00.")
  private String from = "";

  @Option(names = "--to", paramLabel = "TIME", description = "Leave out what came after this time.")
  private String to = "";

  @Option(
      names = "--thread",
      paramLabel = "GLOBS",
      description = "Show only threads with these names or ids, as in \"http-*,4711\".")
  private List<String> threads = new ArrayList<>();

  @Option(
      names = "--focus",
      paramLabel = "FUNCTION",
      description = "Show only stacks that pass through this function, as in Orders.load.")
  private String focus = "";

  @Option(names = "--holders", description = "In a lock profile, show who held the locks.")
  private boolean holders;

  @Option(
      names = "--waiters",
      paramLabel = "GLOBS",
      description = "With --holders, show only the locks that these threads waited for.")
  private String waiters = "";

  @Option(
      names = "--slower-than",
      paramLabel = "TIME",
      description = "Show only the waits and traces that lasted so long, as in 300ms.")
  private String slowerThan = "";

  @Option(
      names = "--root-span",
      paramLabel = "GLOB",
      description = "Show only traces whose root span has this name, as in \"GET /order*\".")
  private String rootSpan = "";

  @Option(names = "--no-queues", description = "In a wall profile, leave out queued tasks.")
  private boolean noQueues;

  @Mixin private AppOption app = new AppOption();

  @Option(
      names = "--idle",
      description = "In a wall profile, keep the threads that only wait for work.")
  private boolean idle;

  @Option(names = "--no-idle", description = "Leave them out, as text and diff do by default.")
  private boolean noIdle;

  /** As options to follow a format's name. */
  String options() {
    return FormatRequest.option("from", from)
        + FormatRequest.option("to", to)
        + FormatRequest.option("thread", String.join(",", threads))
        + FormatRequest.option("focus", focus)
        + FormatRequest.option("waiters", waiters)
        + FormatRequest.option("slower-than", slowerThan)
        + FormatRequest.option("root-span", rootSpan)
        + (noQueues ? " no-queues" : "")
        + app.option()
        + (holders ? " holders" : "")
        + (idle ? " idle" : "")
        + (noIdle ? " no-idle" : "");
  }
}
