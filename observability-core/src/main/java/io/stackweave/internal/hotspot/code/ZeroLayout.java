package io.stackweave.internal.hotspot.code;

import io.stackweave.internal.hotspot.tables.Statics;
import io.stackweave.internal.hotspot.tables.UnsupportedVmException;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.ProcessFacts;
import io.stackweave.internal.target.Unreadable;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * Where the Zero VM keeps its frames, which no table exports. The offsets are found in a thread
 * that waits in a native method: its anchor then names its top frame, and the frame names the
 * thread.
 *
 * @param topFrame the offset in a JavaThread of its newest frame, which unlike the anchor is always
 *     set
 * @param state the offset from a frame's fp to the interpreter's state
 * @param threadId the offset in an OSThread of the kernel's id
 * @param interpreterFunctions the starts of the C++ functions that Java frames stand for
 */
public record ZeroLayout(long topFrame, long state, long threadId, Set<Long> interpreterFunctions) {
  /** From a frame's fp, at which is the link to the next. */
  public static final int TYPE = -8, CALL_WRAPPER = -16;

  public static final long ENTRY_FRAME = 1, INTERPRETER_FRAME = 2;

  /** In the interpreter's state, which starts with the thread. */
  public static final int BYTECODE = 8, METHOD = 32;

  public static final int ANCHOR_FP = 16;
  private static final int STATE_REACH = 256;

  public static ZeroLayout find(
      Memory memory, VmStructs structs, ProcessFacts facts, MethodReader methods) {
    long list = memory.word(structs.get("ThreadsSMRSupport::_java_thread_list"));
    long threads = memory.word(list + structs.get("ThreadsList::_threads"));
    Set<Long> functions =
        Statics.ZERO_FUNCTIONS.stream()
            .map(facts::symbol)
            .filter(address -> address != 0)
            .collect(Collectors.toSet());
    long[] all =
        LongStream.range(0, memory.i32(list + structs.get("ThreadsList::_length")))
            .map(i -> memory.word(threads + 8 * i))
            .toArray();
    for (long thread : all) {
      try {
        long anchorFp = thread + structs.get("JavaThread::_anchor") + ANCHOR_FP;
        long fp = memory.word(anchorFp);
        long top = search(memory, thread, structs.get("sizeof JavaThread"), fp, anchorFp);
        long state = search(memory, fp - STATE_REACH, STATE_REACH, thread, 0);
        long method = memory.word(state + METHOD);
        if (memory.word(fp + TYPE) == INTERPRETER_FRAME
            && methods.isNative(method)
            && methods.readHolderAnew(method).isIdentified()) {
          return new ZeroLayout(
              top - thread,
              state - fp,
              findThreadId(memory, structs, all, facts.symbol(ProcessFacts.OPENER_TID)),
              functions);
        }
      } catch (Unreadable runningOrNotJava) {
        // The next thread may do.
      }
    }
    throw new UnsupportedVmException("the frames of this Zero VM cannot be found");
  }

  /** The one field that holds the opener's id in some thread, and differs among all. */
  private static long findThreadId(Memory memory, VmStructs structs, long[] threads, long tid) {
    long[] osThreads =
        LongStream.of(threads)
            .map(thread -> memory.word(thread + structs.get("Thread::_osthread")))
            .toArray();
    long[] offsets =
        LongStream.iterate(
                0, offset -> offset < structs.get("sizeof OSThread"), offset -> offset + 4)
            .filter(
                offset -> {
                  Set<Long> values =
                      LongStream.of(osThreads)
                          .mapToObj(osThread -> (long) memory.i32(osThread + offset))
                          .collect(Collectors.toSet());
                  return values.size() == threads.length && values.contains(tid);
                })
            .toArray();
    Unreadable.within(offsets.length, 1, 1);
    return offsets[0];
  }

  /** The highest address in a range, but for one, that holds a value. */
  private static long search(Memory memory, long start, long size, long value, long except) {
    for (long at = start + size - 8; at >= start; at -= 8) {
      if (at != except && memory.word(at) == value) {
        return at;
      }
    }
    throw new Unreadable();
  }
}
