package io.stackweave.agent.internal.cli.source;

import io.stackweave.CaptureOptions;
import io.stackweave.agent.internal.cli.terminal.Interrupt;
import io.stackweave.agent.internal.cli.terminal.Progress;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.diagnosis.Subject;
import java.io.IOException;

/** Where a command gets its captures: through the probe in the JVM, or from outside it. */
public interface Source {
  /** The same JVM, for a diagnosis. */
  Subject subject();

  /** One stack from each thread that the options of a snapshot choose. */
  Recording dump(CaptureOptions options) throws IOException, InterruptedException;

  /**
   * Samples until the duration has passed, the JVM exits, or {@link Interrupt#catchSignals}
   * completes, and shows its {@link Progress} meanwhile.
   */
  Recording profile(CaptureOptions options) throws IOException, InterruptedException;
}
