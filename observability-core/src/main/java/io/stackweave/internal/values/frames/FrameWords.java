package io.stackweave.internal.values.frames;

import io.stackweave.internal.arch.FrameLayout;
import io.stackweave.internal.target.FrozenStack;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.walker.stack.Walk;
import io.stackweave.walker.PhysicalFrame.Kind;
import java.nio.LongBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The copy of one physical frame. A position is an address or, in a frozen frame, a number of bytes
 * from the start of the {@link FrozenStack}.
 */
final class FrameWords {
  private final Walk walk;
  private final int frame;
  private final SampleRecord record;
  private final @Nullable LongBuffer chunks;

  /** The indexes of its own chunk. The arguments of a chunk's last frame lie outside the copy. */
  private long chunkStart, chunkEnd;

  FrameWords(CopiedStack stack, SampleRecord record, int frame) {
    walk = stack.walk();
    this.frame = frame;
    this.record = record;
    FrozenStack frozen = stack.frozen();
    chunks = frozen != null && isFrozen() ? frozen.chunks() : null;
    while (chunks != null && chunkEnd <= walk.frozenFp(frame)) {
      chunkStart = chunkEnd + 1;
      chunkEnd = chunkStart + chunks.get((int) chunkEnd);
    }
  }

  boolean isFrozen() {
    return walk.isFrozen(frame);
  }

  long pc() {
    return walk.pc(frame);
  }

  long sp() {
    return isFrozen() ? Long.BYTES * walk.frozenSp(frame) : walk.sp(frame);
  }

  /** Of an interpreted frame. */
  long fp() {
    return isFrozen() ? Long.BYTES * walk.frozenFp(frame) : walk.fp(frame);
  }

  /** Where a compiled frame's callee has saved the frame pointer's register. */
  long savedFp() {
    if (isFrozen()) {
      return fp();
    }
    boolean extended = frame > 0 && walk.place(frame - 1).kind() == Kind.INTERPRETED;
    long saved = extended ? walk.fp(frame - 1) : sp() - FrameLayout.CALLER_SP;
    // A callee that is being entered or left may have nothing there.
    if (word(saved) != walk.fp(frame)) {
      throw new Unreadable();
    }
    return saved;
  }

  boolean holds(long position) {
    return isFrozen()
        ? position >= Long.BYTES * chunkStart && position < Long.BYTES * chunkEnd
        : record.holds(position);
  }

  long word(long position) {
    if (!holds(position)) {
      throw new Unreadable();
    }
    return chunks == null ? record.word(position) : chunks.get((int) (position / Long.BYTES));
  }
}
