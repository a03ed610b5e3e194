package io.stackweave.agent.internal.cli;

import io.stackweave.agent.internal.attach.RunningJvm;
import io.stackweave.agent.internal.control.SocketFolders;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(
    name = "list",
    description = "Lists the JVMs that this user can profile, with their process ids.")
final class ListCommand implements Callable<Integer> {
  @Override
  public Integer call() throws IOException {
    SocketFolders.removeStale();
    Destination.print(RunningJvm.table(RunningJvm.all()));
    return 0;
  }
}
