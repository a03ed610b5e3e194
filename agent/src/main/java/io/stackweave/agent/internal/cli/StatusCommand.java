package io.stackweave.agent.internal.cli;

import io.stackweave.agent.internal.control.Request;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParentCommand;

@Command(name = "status", description = "Says what works in a JVM, and what does not and why.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class StatusCommand implements Callable<Integer> {
  @ParentCommand private Main main;
  @Mixin private Target target;

  @Override
  public Integer call() throws Exception {
    byte[] status = target.ask(main.jar, new Request(Request.Kind.STATUS, "", ""));
    Destination.print(new String(status, StandardCharsets.UTF_8) + "\n");
    return 0;
  }
}
