package io.stackweave.agent.internal.cli;

import io.stackweave.agent.internal.attach.RunningJvm;
import io.stackweave.agent.internal.cli.source.JvmChoice;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "status",
    description = "Says which of Stackweave's features work in a JVM, and how to get the others.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
class StatusCommand implements Callable<Integer> {
  @ParentCommand private Main main;

  @Parameters(index = "0", arity = "0..1", paramLabel = "PID", description = JvmChoice.PID_HELP)
  private String subject = "";

  @Mixin private JvmChoice jvm;

  @Override
  public Integer call() throws Exception {
    Destination.print(jvm.module(RunningJvm.pidOf(subject), main.jar).status() + "\n");
    return 0;
  }
}
