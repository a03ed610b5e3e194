package io.stackweave.internal.walker;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.JavaThreads;
import io.stackweave.internal.hotspot.code.ZeroLayout;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.walker.stack.Gap;
import io.stackweave.internal.walker.stack.Place;
import io.stackweave.internal.walker.stack.Walk;
import io.stackweave.walker.PhysicalFrame;
import java.util.List;

/**
 * The frames of the Zero VM, whose interpreter is C++. The native walk passes through it, and its
 * Java frames form a chain of their own. Each entry frame in that chain points into the native
 * frame that called Java, which says where the chain's part belongs.
 */
final class ZeroFrames implements JavaFrames {
  private static final Place ENTRY =
      Place.of(PhysicalFrame.Kind.ENTRY, List.of(Frame.stub("call_stub")));
  private static final Place STUB = Place.stub("zero stub");

  private final Cursor cursor;
  private final ZeroLayout layout;
  private final JavaThreads threads;
  private final BytecodeSites sites;
  private final Walk natives = new Walk();

  ZeroFrames(Cursor cursor, HotSpot vm, ZeroLayout layout, int siteLimit) {
    this.cursor = cursor;
    this.layout = layout;
    threads = vm.threads();
    sites = new BytecodeSites(cursor, vm.methods(), vm.stamps(), siteLimit);
  }

  @Override
  public void start() {
    cursor.anchorSp = 0;
  }

  @Override
  public boolean owns(long pc) {
    return false;
  }

  @Override
  public boolean isReturnAddress(long pc) {
    return false;
  }

  @Override
  public Gap step() {
    return Gap.UNKNOWN_CODE;
  }

  @Override
  public boolean resume(Gap gap) {
    return false;
  }

  @Override
  public void clear() {
    sites.clear();
  }

  @Override
  public void finish() {
    Walk walk = cursor.walk;
    natives.clear();
    natives.append(walk, 0, walk.size());
    walk.clear();
    int copied = 0;
    long top = cursor.sample.anchorFp();
    for (long entry; (entry = entryBelow(top)) != 0; top = next(entry)) {
      int callStub = frameHolding(cursor.sample.word(entry + ZeroLayout.CALL_WRAPPER), copied) - 1;
      int end = callStub < copied ? natives.size() : callStub;
      int shown = end;
      while (shown > copied
          && layout.interpreterFunctions().contains(natives.place(shown - 1).functionStart())) {
        shown--;
      }
      walk.append(natives, copied, shown);
      addJavaFrames(top, entry);
      walk.add(ENTRY, 0, entry, entry);
      copied = Math.min(end + 1, natives.size());
      if (callStub < 0 || copied == natives.size()) {
        walk.addGap(Gap.CALLER_NOT_PROVED);
      }
    }
    walk.append(natives, copied, natives.size());
    if (top != 0) {
      walk.addGap(cursor.outOfStack());
    }
  }

  private void addJavaFrames(long top, long entry) {
    SampleRecord stack = cursor.sample;
    for (long fp = top; fp != entry; fp = next(fp)) {
      cursor.registers.moveTo(0, fp, fp);
      long state = fp + layout.state();
      // A running frame has its bytecode pointer in a register that only the C++ compiler knows.
      long bytecode =
          fp == stack.anchorFp() && threads.isInJava(stack)
              ? 0
              : stack.word(state + ZeroLayout.BYTECODE);
      if (stack.word(fp + ZeroLayout.TYPE) != ZeroLayout.INTERPRETER_FRAME) {
        cursor.walk.add(STUB, cursor.registers);
        continue;
      }
      Gap gap = sites.addAtEither(stack.word(state + ZeroLayout.METHOD), bytecode, 0);
      if (gap != null) {
        cursor.walk.addGap(gap);
      }
    }
  }

  /** The first entry frame from a frame on, or 0 if the chain breaks first. */
  private long entryBelow(long top) {
    long fp = top;
    while (fp != 0 && cursor.sample.word(fp + ZeroLayout.TYPE) != ZeroLayout.ENTRY_FRAME) {
      fp = next(fp);
    }
    return fp;
  }

  private long next(long fp) {
    return cursor.sample.word(fp) > fp ? cursor.sample.word(fp) : 0;
  }

  /** The native frame whose locals hold an address, or -1. */
  private int frameHolding(long address, int from) {
    for (int frame = from; frame + 1 < natives.size(); frame++) {
      if (natives.sp(frame) <= address && address < natives.sp(frame + 1)) {
        return frame;
      }
    }
    return -1;
  }
}
