package io.stackweave.agent.internal.cli.terminal;

import java.util.concurrent.CompletableFuture;

/** Lets a command finish its work after Ctrl-C, and still choose the exit code. */
public final class Interrupt {
  private static final CompletableFuture<Integer> EXIT_CODE = new CompletableFuture<>();

  private Interrupt() {}

  /** From now on SIGINT, SIGTERM and SIGHUP complete the result, and do not end the program. */
  public static CompletableFuture<Void> catchSignals() {
    CompletableFuture<Void> signalled = new CompletableFuture<>();
    Runnable hook =
        () -> {
          signalled.complete(null);
          Runtime.getRuntime().halt(EXIT_CODE.join());
        };
    Runtime.getRuntime().addShutdownHook(new Thread(hook, "stackweave-interrupt"));
    return signalled;
  }

  public static void exitWith(int code) {
    EXIT_CODE.complete(code);
  }
}
