package io.stackweave.agent.internal.cli;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.agent.internal.attach.RunningJvm;
import io.stackweave.agent.internal.cli.source.JvmChoice;
import io.stackweave.agent.internal.cli.source.SourceChoice;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.outside.Outside;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "dump",
    description = "Shows what each thread of a JVM is doing and waits for, now or when it crashed.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class DumpCommand implements Callable<Integer> {
  @ParentCommand private Main main;

  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "PID|FILE",
      description = JvmChoice.PID_HELP + " Or a core file.")
  private String subject = "";

  @Mixin private SourceChoice jvm;

  @Option(
      names = "--root",
      paramLabel = "DIR",
      order = 91,
      description =
          "For a core file from another machine or a container: a folder with its JDK and"
              + " libraries.",
      converter = UserPaths.class)
  private @Nullable Path root;

  @Option(
      names = {"-g", "--grouped"},
      description = "Show threads that have the same stack once, with their number and names.")
  private boolean grouped;

  @Mixin private SharedOptions shared;
  @Mixin private AppOption app;

  @Override
  public Integer call() throws Exception {
    Destination destination = shared.destination().with((grouped ? "grouped" : "") + app.option());
    String globs = CaptureOptions.of(Event.SNAPSHOT).withThreads(shared.threads()).threads();
    boolean isFile = !subject.strip().matches("\\d*") && Files.exists(UserPaths.of(subject));
    destination.write(isFile ? dumpCore(globs) : dumpProcess(globs));
    return 0;
  }

  private Recording dumpProcess(String globs) throws IOException, InterruptedException {
    long pid = pid();
    if (root != null) {
      throw new IllegalArgumentException(
          "--root is for a core file; a process's libraries are found without it. For a file named "
              + subject
              + ", write ./"
              + subject);
    }
    return jvm.capture(pid, main.jar, Event.SNAPSHOT, source -> source.dump(globs));
  }

  private long pid() {
    if (!subject.strip().matches("\\d*") && RunningJvm.matching(subject).isEmpty()) {
      throw new IllegalArgumentException(
          "\""
              + subject
              + "\" is neither a process id nor a file, and no JVM has that name; the list command"
              + " shows the JVMs");
    }
    return RunningJvm.pidOf(subject);
  }

  private Recording dumpCore(String globs) throws IOException {
    try (Outside reader = Outside.ofCore(UserPaths.of(subject), root, jvm.ownSettings())) {
      return reader.dump(globs);
    }
  }
}
