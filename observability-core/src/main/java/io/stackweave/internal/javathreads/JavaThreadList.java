package io.stackweave.internal.javathreads;

import io.stackweave.internal.locks.Holding;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** The Java threads of a target. For the walker's thread. */
public interface JavaThreadList {
  /** Of a process whose JVM cannot be read. */
  JavaThreadList NONE = Map::of;

  /** By their ids. It takes no safepoint. */
  Map<Long, JavaThread> platform();

  /** The same by the kernel's ids, as the process knows them; empty where those are not known. */
  default Map<Integer, JavaThread> platformByTid() {
    return Map.of();
  }

  /** Waits a little if a collection hides the threads just now. */
  default void awaitReadable() {}

  /** Whether the JDK has virtual threads at all. */
  default boolean supportsVirtual() {
    return false;
  }

  /** Whether the application has ever made one. It starts no scheduler, and costs little. */
  default boolean hasVirtual() {
    return false;
  }

  /** Why there are virtual threads that {@link #visit} does not give, or empty. */
  default String problem() {
    return "";
  }

  /** How many live virtual threads the JDK keeps in no set. */
  default long untracked() {
    return 0;
  }

  /**
   * Visits all virtual threads if there are no more than the budget, and otherwise about that many,
   * picked at random. The number is how many threads the visited one stands for.
   */
  default void visit(int budget, ObjLongConsumer<JavaThread> visitor) {}

  /** The same for those that are on a carrier, blocked, or parked at a lock. */
  default void visitPossibleWaiters(int budget, ObjLongConsumer<JavaThread> visitor) {}

  /** The owner of a lock, if it is virtual or the lock points to it. It may search all threads. */
  default @Nullable JavaThread ownerOf(Holding holding) {
    return null;
  }

  /** What many threads share is read once for all of them, until this is called. */
  default void beginPass() {}

  /** How many times the usual share of a core the looks at virtual threads may take. */
  default int costFactor() {
    return 1;
  }

  /** Whether a platform thread of this name may be a carrier. The JDK's scheduler names them. */
  default boolean mayCarry(String threadName) {
    return supportsVirtual() && threadName.startsWith("ForkJoinPool-");
  }

  /** Says which virtual threads no listing has, how many, and why. */
  default void noteUnlisted(Consumer<String> notes) {
    if (!problem().isEmpty()) {
      notes.accept("Virtual threads that are on no carrier are left out: " + problem() + ".");
    }
    long untracked = untracked();
    if (untracked > 0) {
      notes.accept(
          "The JVM keeps no list of "
              + counted(untracked)
              + ", because it runs with jdk.trackAllThreads=false. Those are shown only while they"
              + " are on a carrier.");
    }
  }

  static String counted(long count) {
    return count + (count == 1 ? " virtual thread" : " virtual threads");
  }
}
