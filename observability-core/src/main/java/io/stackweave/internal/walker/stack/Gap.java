package io.stackweave.internal.walker.stack;

import java.util.Locale;

/** Why frames are missing from a stack. docs/reference/stacks.md explains each to users. */
public enum Gap {
  NO_UNWIND_TABLE,
  UNKNOWN_CODE,
  BAD_ADDRESS,
  CODE_UNLOADED,
  STACK_TOO_DEEP,
  CALLER_NOT_PROVED,
  REGISTER_NOT_KNOWN,
  FROZEN_FRAMES,
  DEOPTIMIZING,
  NO_ANSWER,
  WAIT_TOO_SHORT,
  OWNER_NOT_KNOWN,
  NOT_SAMPLED,
  MEMORY_LIMIT;

  public String reason() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
