package io.stackweave.internal.definitions.properties;

/** The keys in {@link Location#properties} that mark the threads which a dump shows first. */
public final class Troubles {
  /** {@code true} for a thread that kept the JVM from reaching its safepoint. */
  public static final String NOT_STOPPED = "stall.not-stopped";

  /** For the thread that crashed, what of, as in {@code SIGSEGV at address 0x10}. */
  public static final String CRASHED = "crash.cause";

  /** For that thread, lines that say what its signal and its registers mean. */
  public static final String CRASH_DETAILS = "crash.details";

  /** For a thread that has one stack in several dumps, as in {@code not moved in all 3 dumps}. */
  public static final String UNMOVED = "dumps.unmoved";

  /** In the header instead: {@code true} if a signal or a debugger held the whole process. */
  public static final String STOPPED = "process.stopped";

  private Troubles() {}
}
