package io.stackweave.internal.virtual;

import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.probe.TrustedLookup;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** The virtual threads of this JVM. Ask {@link #canBeListed} before anything below it. */
public final class VirtualThreads {
  private static final @Nullable Class<?> TYPE = findType();

  /** Null until the first virtual thread; then empty, or why they cannot be listed. */
  private static volatile @Nullable String problem;

  private static final class Fields {
    static final Class<?> VIRTUAL = Internals.type("java.lang.VirtualThread");
    static final long CARRIER = Internals.offset(VIRTUAL, "carrierThread");
    static final long CONTINUATION = Internals.offset(VIRTUAL, "cont");
  }

  private VirtualThreads() {}

  /** Whether a platform thread of this name may be a carrier. The JDK's scheduler names them. */
  public static boolean mayCarry(String threadName) {
    return TYPE != null && threadName.startsWith("ForkJoinPool-");
  }

  public static boolean isVirtual(Thread thread) {
    return TYPE != null && TYPE.isInstance(thread);
  }

  /** Whether the application has ever made one. It starts no scheduler, and costs little. */
  public static boolean exist() {
    if (problem == null && TYPE != null) {
      try {
        if (Internals.isInitialized(TYPE)) {
          link();
          problem = "";
        }
      } catch (LinkageError e) {
        problem = "Virtual threads that are on no carrier are left out: " + e.getMessage() + ".";
      }
    }
    return problem != null;
  }

  /** Makes the one call that needs the dynamic loader's lock, which may be stuck in a capture. */
  public static void linkAhead() {
    try {
      if (TYPE != null) {
        TrustedLookup.get();
      }
    } catch (NoSuchFieldException missing) {
      // A capture's note says so.
    }
  }

  public static boolean canBeListed() {
    return exist() && "".equals(problem);
  }

  /** Says which virtual threads no listing has, how many, and why. */
  public static void noteUnlisted(Consumer<String> notes) {
    String why = problem;
    long untracked = canBeListed() ? Containers.untracked() : 0;
    if (why != null && !why.isEmpty()) {
      notes.accept(why);
    } else if (untracked > 0) {
      notes.accept(
          "The JVM keeps no list of "
              + counted(untracked)
              + ", because it runs with jdk.trackAllThreads=false. Those are shown only while they"
              + " are on a carrier.");
    }
  }

  /**
   * Visits all of them if there are no more than the budget, and otherwise about that many, picked
   * at random. The number is how many threads the visited one stands for.
   */
  public static void visit(int budget, ObjLongConsumer<Thread> visitor) {
    Containers.visit(budget, visitor);
  }

  /** Null while the virtual thread is on none. */
  public static @Nullable Thread carrierOf(Thread thread) {
    return isVirtual(thread) ? (Thread) Internals.reference(thread, Fields.CARRIER) : null;
  }

  /** Java's state of any thread; unknown before its start and after its end. */
  public static ThreadState stateOf(Thread thread) {
    return switch (thread.getState()) {
      case RUNNABLE -> ThreadState.RUNNABLE;
      case BLOCKED -> ThreadState.BLOCKED;
      case WAITING -> ThreadState.WAITING;
      case TIMED_WAITING -> ThreadState.TIMED_WAITING;
      case NEW, TERMINATED -> ThreadState.UNKNOWN;
    };
  }

  static @Nullable Object continuationOf(Thread thread) {
    return isVirtual(thread) ? Internals.reference(thread, Fields.CONTINUATION) : null;
  }

  static String counted(long count) {
    return count + (count == 1 ? " virtual thread" : " virtual threads");
  }

  /** Finds every private member now, so that a JDK that lacks one is known before a capture. */
  private static void link() {
    for (Class<?> user : List.of(Fields.class, Containers.class)) {
      try {
        MethodHandles.lookup().ensureInitialized(user);
      } catch (IllegalAccessException e) {
        throw new LinkageError(user.getName(), e);
      }
    }
  }

  private static @Nullable Class<?> findType() {
    try {
      return Class.forName("java.lang.VirtualThread", false, null);
    } catch (ClassNotFoundException olderJdk) {
      return null;
    }
  }
}
