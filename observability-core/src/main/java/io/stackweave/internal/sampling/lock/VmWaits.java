package io.stackweave.internal.sampling.lock;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.definitions.properties.Waits.Kind;
import io.stackweave.internal.output.text.Wording;
import java.util.regex.Pattern;

/**
 * The waits of the JIT's and the collector's threads for the JVM's own mutexes. They hold up no
 * request, and on a busy machine would bury those that do.
 */
final class VmWaits {
  private static final Pattern VM_THREAD =
      Pattern.compile(
          "(C1|C2|JVMCI\\S*) CompilerThread\\d*|VM (Thread|Periodic Task.*)|GC Thread#\\d+"
              + "|G1 (Conc#|Refine|Main Marker|Service).*|Shenandoah .*|RuntimeWorker#\\d*"
              + "|[XZ](Worker|Driver|Director|Uncommitter|Unmapper|Stat)\\S*|Sweeper thread");

  private long nanos;

  /** Returns true if it has taken the wait. */
  boolean takes(PolledThread thread, SeenWait wait, long elapsed) {
    boolean own = isMutex(wait) && VM_THREAD.matcher(thread.name()).matches();
    nanos += own ? elapsed : 0;
    return own;
  }

  void conclude(Collector ended) {
    if (nanos > 0) {
      ended.note(
          "Left out: "
              + Wording.time(nanos)
              + " that the JVM's compilers and collectors waited for its own locks. The option"
              + " threads=* shows it.");
    }
    nanos = 0;
  }

  private static boolean isMutex(SeenWait wait) {
    return wait.lockWait().lock().kind() == Kind.PTHREAD_MUTEX;
  }
}
