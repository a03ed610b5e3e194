package io.stackweave.internal.walker;

import io.stackweave.internal.target.SampleRecord;
import io.stackweave.walker.PhysicalFrame;
import org.jspecify.annotations.Nullable;

/**
 * Knows a native thread again that has gone back to sleep where it was. The JVM's periodic threads
 * do that between any two samples of a wall profile.
 */
final class NativeSleepers {
  private static final int MOST_BYTES = 16 << 10;

  private final long[] words = new long[MOST_BYTES / Long.BYTES];
  private final Cursor cursor;
  private final KnownWalks walks = new KnownWalks();
  private final long spAndPc;

  NativeSleepers(Cursor cursor) {
    this.cursor = cursor;
    spAndPc = 1L << cursor.layout.sp() | 1L << cursor.layout.pc();
  }

  /** Whether its walk has nothing to start from but sp and pc. */
  boolean takes(SampleRecord sample) {
    return sample.blocked()
        && sample.knownRegisters() == spAndPc
        && sample.javaState() == 0
        && sample.anchorSp() == 0
        && sample.stackLength() <= MOST_BYTES
        && sample.stackLength() == sample.stackEnd() - sample.register(cursor.layout.sp());
  }

  @Nullable Walk find(SampleRecord sample) {
    sample.copyStackTo(words);
    Walk known = walks.find(sample.stackLength(), sample.stamp(SampleRecord.LIBRARIES), words);
    return known != null
            && known.pc(0) == sample.register(cursor.layout.pc())
            && known.sp(0) == sample.register(cursor.layout.sp())
        ? known
        : null;
  }

  /**
   * After a vain {@link #find}: keeps the cursor's walk, if it went from each frame to the next by
   * a plain rule.
   */
  void offer() {
    Walk walk = cursor.walk;
    boolean plain = !walk.hasGuessed() && cursor.plainSteps == walk.size() - 1;
    for (int frame = 0; plain && frame < walk.size(); frame++) {
      plain = walk.place(frame).kind() == PhysicalFrame.Kind.NATIVE;
    }
    if (plain) {
      walks.offer(cursor.sample.stackLength(), cursor.libraryStamp, words, cursor.footprint, walk);
    }
  }

  void clear() {
    walks.clear();
  }
}
