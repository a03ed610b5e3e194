package io.stackweave.agent.internal.cli.source;

import io.stackweave.CaptureOptions;
import io.stackweave.agent.internal.cli.terminal.Interrupt;
import io.stackweave.agent.internal.cli.terminal.Progress;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.diagnosis.OutsideSubject;
import io.stackweave.internal.diagnosis.Subject;
import io.stackweave.internal.outside.Outside;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** A JVM that this command reads by itself. */
record FromOutside(Outside reader, long pid) implements Source {
  @Override
  public Subject subject() {
    return new OutsideSubject(reader);
  }

  @Override
  public Recording dump(CaptureOptions options) throws IOException {
    return reader.dump(options);
  }

  @Override
  public Recording profile(CaptureOptions options) throws IOException, InterruptedException {
    if (options.kernel()) {
      throw new IllegalArgumentException(
          "A profile from outside has no kernel frames; leave out --kernel");
    }
    reader.requireStopping();
    CompletableFuture<Void> ended = Interrupt.catchSignals();
    Thread progress = new Thread(() -> showProgress(options, ended), "stackweave-progress");
    progress.start();
    try {
      return reader.profile(options, ended::isDone);
    } finally {
      ended.complete(null);
      progress.join();
    }
  }

  private void showProgress(CaptureOptions options, CompletableFuture<Void> ended) {
    try {
      String title = options.event() + " profile of process " + pid + " from outside";
      Progress.await(title, options.duration(), ended);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
