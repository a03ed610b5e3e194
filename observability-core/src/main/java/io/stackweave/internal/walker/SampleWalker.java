package io.stackweave.internal.walker;

import io.stackweave.internal.arch.Architecture;
import io.stackweave.internal.arch.CodePatterns;
import io.stackweave.internal.arch.Emulator;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.code.ZeroLayout;
import io.stackweave.internal.hotspot.tables.Stamps;
import io.stackweave.internal.target.CodeMapping;
import io.stackweave.internal.target.FrozenStack;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.ModuleTable;
import io.stackweave.internal.target.ProcessFacts;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.target.UnwindTables;
import io.stackweave.internal.walker.stack.Gap;
import io.stackweave.internal.walker.stack.Walk;
import java.nio.LongBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Walks samples. It is a function of a sample and of process memory: it throws nothing for a
 * damaged sample, and what it cannot prove is a {@link Gap}. For one thread at a time.
 */
public final class SampleWalker {
  private static final int MAX_GAPS = 64;
  private static final int SITE_BYTES = 320;

  private final Cursor cursor;
  private final Memory memory;
  private final ModuleTable modules;
  private final CodePatterns patterns;
  private final NativeFrames nativeFrames;
  private final @Nullable JavaFrames javaFrames;
  private final KnownWalks frozenWalks = new KnownWalks();

  /** Without a VM, it gives native frames only. */
  public SampleWalker(
      Memory memory,
      ProcessFacts facts,
      UnwindTables tables,
      @Nullable HotSpot vm,
      long cacheBytes) {
    this.memory = memory;
    modules = new ModuleTable(memory, facts);
    Architecture architecture = facts.architecture().withCodeUpTo(() -> highestCode(facts));
    cursor = new Cursor(architecture, facts.release());
    patterns = architecture.patterns(memory);
    Emulator emulator = architecture.emulator(memory);
    int siteLimit = (int) Math.max(1024, Math.min(1 << 20, cacheBytes / SITE_BYTES / 2));
    nativeFrames =
        new NativeFrames(
            cursor,
            memory,
            tables,
            architecture,
            modules,
            emulator,
            this::isReturnAddress,
            siteLimit / 2);
    if (vm == null) {
      javaFrames = null;
    } else {
      ZeroLayout zero = vm.zero();
      javaFrames =
          zero != null
              ? new ZeroFrames(cursor, vm, zero, siteLimit)
              : new GeneratedFrames(cursor, vm, emulator, this::isReturnAddress, siteLimit);
    }
  }

  /** The kernel puts the vDSO and the libraries at the top, and generated code below them. */
  private static long highestCode(ProcessFacts facts) {
    long highest = 0;
    for (CodeMapping mapping : CodeMapping.parse(facts.maps().get())) {
      highest = Math.max(highest, mapping.limit() - 1);
    }
    return highest;
  }

  /** Reads the list of modules, so that samples from now on can be proved against it. */
  public void prepare() {
    modules.refresh();
  }

  /** A count that grows when the walker meets a method or a library that it did not know. */
  public long newCodeCount() {
    return cursor.newCodeCount;
  }

  public void clearCaches() {
    nativeFrames.clear();
    frozenWalks.clear();
    if (javaFrames != null) {
      javaFrames.clear();
    }
  }

  /** The result is valid until the next call. */
  public Walk walk(SampleRecord sample) {
    cursor.start(sample);
    memory.forget();
    if (javaFrames == null) {
      walkAcrossGaps();
    } else {
      javaFrames.start();
      walkAcrossGaps();
      javaFrames.finish();
    }
    return cursor.walk;
  }

  /**
   * Walks a virtual thread that is on no carrier. The record gives the time and the stamps of the
   * copy, whose words are as {@link FrozenStack} has them. Returns null if the frames do not hold
   * up.
   */
  public @Nullable Walk walkFrozen(SampleRecord when, long[] words, int length, boolean cut) {
    long stamp = Stamps.ofCode(when);
    Walk known = cut ? null : frozenWalks.find(length, stamp, words);
    if (known != null) {
      return known;
    }
    memory.forget();
    cursor.start(when);
    cursor.footprint.start();
    FrozenStack stack = new FrozenStack(LongBuffer.wrap(words, 0, length), cut);
    try {
      if (javaFrames == null || !javaFrames.addFrozen(stack)) {
        return null;
      }
    } catch (Unreadable notWhatItShouldBe) {
      return null;
    }
    frozenWalks.offer(length, stamp, words, cursor.footprint, cursor.walk);
    return cursor.walk;
  }

  private void walkAcrossGaps() {
    Walk walk = cursor.walk;
    for (int gaps = 1; ; gaps++) {
      Gap gap = cursor.registers.hasPc() ? walkToGap() : withoutPc();
      if (gap == null) {
        return;
      }
      walk.addGap(gap);
      cursor.atRoot = false;
      if (gaps == MAX_GAPS || walk.isFull() || !resume(gap)) {
        return;
      }
    }
  }

  /** Of a thread that ran and could not be signalled, the probe has only the Java frames. */
  private Gap withoutPc() {
    boolean ran = cursor.sample.knownRegisters() == 0 && !cursor.sample.blocked();
    return ran && cursor.sample.javaState() != 0 ? Gap.NO_ANSWER : Gap.REGISTER_NOT_KNOWN;
  }

  /** Returns null at the thread's root. */
  private @Nullable Gap walkToGap() {
    try {
      while (!cursor.atRoot) {
        Gap gap =
            javaFrames != null && javaFrames.owns(cursor.registers.pc())
                ? javaFrames.step()
                : nativeFrames.step();
        if (gap != null || cursor.walk.isFull()) {
          return gap != null ? gap : Gap.STACK_TOO_DEEP;
        }
      }
    } catch (Unreadable notWhatItShouldBe) {
      return Gap.CALLER_NOT_PROVED;
    }
    // A root with Java frames still to come is that of a coroutine.
    return cursor.anchorSp == 0 ? null : Gap.CALLER_NOT_PROVED;
  }

  private boolean resume(Gap gap) {
    try {
      return javaFrames != null && javaFrames.resume(gap);
    } catch (Unreadable notWhatItShouldBe) {
      return false;
    }
  }

  private boolean isReturnAddress(long address) {
    try {
      if (javaFrames != null && javaFrames.owns(address)) {
        return javaFrames.isReturnAddress(address);
      }
      return nativeFrames.knowsReturnAddress(address)
          || (modules.find(address, cursor.libraryStamp) != null
              && (patterns.followsCall(address) || patterns.isSignalReturn(address)));
    } catch (Unreadable notCode) {
      return false;
    }
  }
}
