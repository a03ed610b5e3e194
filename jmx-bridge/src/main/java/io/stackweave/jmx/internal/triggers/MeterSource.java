package io.stackweave.jmx.internal.triggers;

import io.micrometer.core.instrument.MeterRegistry;

/** Where rules find their meters. It is not asked before a rule exists. */
public interface MeterSource {
  MeterRegistry registry();

  /** No rule is left, so whatever was set up for the rules may go. */
  default void release() {}
}
