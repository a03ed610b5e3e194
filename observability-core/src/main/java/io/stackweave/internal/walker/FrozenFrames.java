package io.stackweave.internal.walker;

import io.stackweave.internal.arch.FrameLayout;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.hotspot.code.Interpreter;
import io.stackweave.internal.target.FrozenStack;
import io.stackweave.internal.walker.Cursor.Arrival;
import io.stackweave.internal.walker.stack.Gap;
import io.stackweave.internal.walker.stack.Place;
import io.stackweave.internal.walker.stack.Walk;
import java.nio.LongBuffer;
import java.util.List;
import java.util.Objects;

/**
 * Steps over the frames that a virtual thread has in the heap. They lie as they did on the stack,
 * except that an interpreted frame's pointers into the stack have become distances in words. Every
 * position here is the index of a word.
 */
final class FrozenFrames {
  private static final String FIRST_METHOD = "jdk.internal.vm.Continuation.enter";
  private static final int FAILED = -1;

  private final Cursor cursor;
  private final Interpreter interpreter;
  private final BytecodeSites bytecodeSites;
  private final CodeSites codeSites;
  private LongBuffer words = LongBuffer.allocate(0);
  private int start;
  private int end;

  /** The next frame's sp from before an interpreted callee extended it for its locals. */
  private long unextendedSp;

  FrozenFrames(
      Cursor cursor, Interpreter interpreter, BytecodeSites bytecodeSites, CodeSites codeSites) {
    this.cursor = cursor;
    this.interpreter = interpreter;
    this.bytecodeSites = bytecodeSites;
    this.codeSites = codeSites;
  }

  /**
   * Adds them all, down to the thread's first frame or to the mark of a cut. Otherwise it adds
   * none, and returns false. It leaves the cursor's registers with no meaning.
   */
  boolean add(FrozenStack stack) {
    Walk walk = cursor.walk;
    int before = walk.size();
    boolean sound = addChunks(stack.chunks());
    if (stack.cut() && walk.size() > before) {
      walk.addGap(Gap.STACK_TOO_DEEP);
    } else if (!sound || walk.size() == before || !isFirstFrame(walk.place(walk.size() - 1))) {
      walk.takeBackTo(before);
      return false;
    }
    return true;
  }

  private boolean addChunks(LongBuffer chunks) {
    words = chunks;
    for (end = 0; end < words.limit(); ) {
      long count = words.get(end);
      cursor.footprint.add(end);
      if (count <= FrozenStack.LINK_WORDS || count >= words.limit() - end) {
        return false;
      }
      start = end + 1;
      end = start + (int) count;
      if (!addChunk()) {
        return false;
      }
    }
    return true;
  }

  private boolean addChunk() {
    // The VM may have stopped the top frame where no call returns.
    cursor.arrival = Arrival.ANCHORED;
    unextendedSp = (long) start + FrozenStack.LINK_WORDS;
    for (long sp = unextendedSp; sp < end; cursor.arrival = Arrival.FROM_JAVA) {
      long pc = cursor.layout.codeAddress(word(sp - 1));
      cursor.registers.moveTo(pc, 0, 0);
      long callerSp = interpreter.contains(pc) ? stepInterpreted(sp) : stepCompiled(sp);
      if (callerSp <= sp || cursor.walk.isFull()) {
        return false;
      }
      sp = callerSp;
    }
    return true;
  }

  private long stepInterpreted(long sp) {
    long link = sp - FrozenStack.LINK_WORDS;
    long fp = link + word(link);
    if (fp <= sp
        || fp >= end
        || bytecodeSites.add(slot(fp, FrameLayout.METHOD), slot(fp, cursor.frames.bytecode()))
            != null) {
      return FAILED;
    }
    cursor.walk.freezeLast(sp, fp);
    unextendedSp = fp + slot(fp, FrameLayout.SENDER_SP);
    boolean last = fp + slot(fp, cursor.frames.locals()) + 1 >= end;
    return last ? end : fp + FrameLayout.CALLER_SP / Long.BYTES;
  }

  private long stepCompiled(long sp) {
    CodeSite site = codeSites.atCursor();
    if (site != null && site.deoptHandler) {
      long original = slot(unextendedSp, Objects.requireNonNull(site.nmethod).originalPcOffset());
      cursor.registers.moveTo(original, 0, 0);
      cursor.arrival = Arrival.ANCHORED;
      site = site.blob.contains(original) ? codeSites.atCursor() : null;
    }
    if (site == null || site.blob.frameBytes() == 0) {
      return FAILED;
    }
    cursor.walk.add(site.place, cursor.registers);
    cursor.walk.freezeLast(unextendedSp, sp - FrozenStack.LINK_WORDS);
    unextendedSp += site.blob.frameBytes() / Long.BYTES;
    return unextendedSp >= end - FrozenStack.LINK_WORDS ? end : unextendedSp;
  }

  private static boolean isFirstFrame(Place place) {
    List<Frame> frames = place.frames();
    return frames.get(frames.size() - 1).name().equals(FIRST_METHOD);
  }

  private long slot(long base, int bytes) {
    return word(base + bytes / Long.BYTES);
  }

  private long word(long index) {
    if (index < start || index >= end) {
      return 0;
    }
    cursor.footprint.add((int) index);
    return words.get((int) index);
  }
}
