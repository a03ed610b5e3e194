package io.stackweave.internal.output.analysis;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import java.util.BitSet;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Finds the frames that only start a thread: from {@code clone3} to {@code call_stub} under a Java
 * thread's first method, and the first few of them under another thread's first function.
 */
public final class Plumbing {
  private static final Pattern STARTS_A_THREAD =
      Pattern.compile(
          "_*(GI___)?clone3?|thread_start|start_thread|thread_native_entry|Thread::call_run"
              + "|JavaThread::(run|thread_main_inner)");
  private static final Pattern UNNAMED_IN_LIBC =
      Pattern.compile("(libc|libpthread|ld-musl)[-.].*\\+0x.*");

  /** Names serve for an input that tells no modules. */
  private static final Pattern CALLS_JAVA =
      Pattern.compile(
          "thread_entry|(Thread)?JavaMain|invoke\\w*Main\\w*|JavaCalls::.*|jni_\\w+"
              + "|lib(jvm|jli)\\.so\\+0x.*");

  private final Definitions definitions;

  /** The contexts at which a stack can be cut. */
  private final BitSet ends = new BitSet();

  public Plumbing(Definitions definitions) {
    this.definitions = definitions;
    BitSet onlyStart = new BitSet();
    BitSet onlyRuntime = new BitSet();
    for (int context = 0; context < definitions.contextCount(); context++) {
      int parent = definitions.parent(context);
      if (parent != NO_CONTEXT && !onlyRuntime.get(parent)) {
        continue;
      }
      Frame frame = definitions.frame(context);
      if ((parent == NO_CONTEXT || onlyStart.get(parent)) && startsAThread(frame, parent)) {
        onlyStart.set(context);
        onlyRuntime.set(context);
        ends.set(context);
      } else if (parent != NO_CONTEXT && frame.name().equals("call_stub")) {
        ends.set(context);
      } else if (parent != NO_CONTEXT && callsJava(frame)) {
        onlyRuntime.set(context);
      }
    }
  }

  /** Whether a context and all its callers are plumbing. */
  public boolean endsAt(int context) {
    return context != NO_CONTEXT && ends.get(context);
  }

  /** Whether a context is a root once the plumbing is folded. A stack always keeps its leaf. */
  public boolean isAbove(int context) {
    return endsAt(definitions.parent(context));
  }

  private boolean startsAThread(Frame frame, int parent) {
    boolean nearRoot = parent == NO_CONTEXT || definitions.parent(parent) == NO_CONTEXT;
    return STARTS_A_THREAD.matcher(frame.name()).matches()
        || (nearRoot && UNNAMED_IN_LIBC.matcher(frame.name()).matches());
  }

  private static boolean callsJava(Frame frame) {
    return Set.of("libjvm.so", "libjli.so").contains(Code.module(frame))
        || CALLS_JAVA.matcher(frame.name()).matches();
  }
}
