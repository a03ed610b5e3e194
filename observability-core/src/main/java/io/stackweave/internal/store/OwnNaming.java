package io.stackweave.internal.store;

import io.stackweave.internal.aggregate.BatchNames;
import io.stackweave.internal.probe.OwnCalls;
import io.stackweave.internal.symbols.nativecode.NativeSymbols;
import io.stackweave.internal.walker.stack.Place;
import java.time.Duration;

/** Names this process's native frames, at the application's expense. */
public record OwnNaming(NativeSymbols symbols) implements Naming {
  /** The CPU time that one capture may spend on native frames before it does without lines. */
  static final Duration BUDGET = Duration.ofMillis(1500);

  /** On a crowded machine it takes a hundred times as long to get that much. */
  private static final Duration CROWDED_BUDGET = Duration.ofMillis(10);

  @Override
  public Place.NativeNames names() {
    return new BatchNames(symbols.batch(OwnCalls.crowded() == 0 ? BUDGET : CROWDED_BUDGET));
  }
}
