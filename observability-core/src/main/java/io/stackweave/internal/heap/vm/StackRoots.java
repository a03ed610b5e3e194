package io.stackweave.internal.heap.vm;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.heap.graph.Catalog;
import io.stackweave.internal.heap.graph.HeapSource;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.threads.ThreadTable;
import io.stackweave.internal.hotspot.threads.VmTables;
import io.stackweave.internal.probe.LibUnwind;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.SampleBuilder;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.walker.SampleWalker;
import io.stackweave.internal.walker.stack.Walk;
import io.stackweave.walker.PhysicalFrame;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The references in threads' Java frames. The JIT says where they are in a compiled frame. In an
 * interpreted one, and in one that was stopped between two such places, any word may be one.
 */
final class StackRoots {
  private static final long CACHE_BYTES = 1 << 20;
  private static final int MAX_STACK = 16 << 20;

  /** The anchored frame's return address and frame pointer are just below its stack pointer. */
  private static final int BELOW_SP = 2 * Long.BYTES;

  private final VmTables tables;
  private final StillMemory still;
  private final Catalog catalog;
  private final LongUnaryOperator widen;
  private final Memory memory;
  private final SampleWalker walker;
  private final OopMaps maps;

  StackRoots(VmTables tables, StillMemory still, Catalog catalog, LongUnaryOperator widen) {
    this.tables = tables;
    this.still = still;
    this.catalog = catalog;
    this.widen = widen;
    HotSpot vm = tables.hotSpot();
    memory = vm.memory();
    LibUnwind unwind = new LibUnwind(memory, vm.facts().architecture());
    walker = new SampleWalker(memory, vm.facts(), unwind, vm, CACHE_BYTES);
    walker.prepare();
    maps = new OopMaps(vm);
  }

  void report(ThreadTable.Entry thread, String name, HeapSource.References roots) {
    SampleRecord sample = anchored(thread);
    sample = sample == null ? still.running(thread) : sample;
    if (sample == null) {
      return;
    }
    Walk walk = walker.walk(sample);
    if (sample.anchorSp() == 0 && tables.hotSpot().threads().isInJava(sample)) {
      for (long left = sample.knownRegisters(); left != 0; left &= left - 1) {
        guess(sample.register(Long.numberOfTrailingZeros(left)), catalog.local(name, ""), roots);
      }
    }
    for (int frame = 0; frame < walk.size(); frame++) {
      List<Frame> methods = walk.place(frame).frames();
      if (!methods.isEmpty() && methods.get(0).kind().isJava() && !walk.isFrozen(frame)) {
        int link = catalog.local(name, methods.get(methods.size() - 1).name());
        report(sample, walk, frame, link, roots);
      }
    }
  }

  private void report(
      SampleRecord sample, Walk walk, int frame, int link, HeapSource.References roots) {
    long sp = walk.sp(frame);
    boolean interpreted = walk.place(frame).kind() == PhysicalFrame.Kind.INTERPRETED;
    OopMaps.Slots slots = interpreted ? null : maps.at(walk.pc(frame));
    if (slots == null) {
      long end = frame + 1 < walk.size() ? walk.sp(frame + 1) : 0;
      for (long at = sp; at < end && sample.holds(at); at += Long.BYTES) {
        if (interpreted) {
          roots.reference(sample.word(at), link);
        } else {
          guess(sample.word(at), link, roots);
        }
      }
      return;
    }
    slots.wide().forEach(offset -> roots.reference(memory.word(sp + offset), link));
    slots
        .narrow()
        .forEach(at -> roots.reference(widen.applyAsLong(memory.unsigned(sp + at, 4)), link));
    if (slots.inRegisters()) {
      // A call keeps only the frame pointer's register. A stub that interrupts saves them all.
      guess(memory.word(sp - BELOW_SP), link, roots);
      boolean stub = frame > 0 && walk.place(frame - 1).kind() == PhysicalFrame.Kind.STUB;
      for (long at = stub ? walk.sp(frame - 1) : sp;
          at < sp && sample.holds(at);
          at += Long.BYTES) {
        guess(sample.word(at), link, roots);
      }
    }
  }

  private void guess(long word, int link, HeapSource.References roots) {
    roots.reference(word, link);
    roots.reference(widen.applyAsLong(word & 0xffffffffL), link);
  }

  /** Null if the thread has no Java frames, or is running in one. */
  private @Nullable SampleRecord anchored(ThreadTable.Entry thread) {
    long[] words =
        LongStream.of(tables.words().addresses(thread)).map(at -> memory.word(at)).toArray();
    long sp = build(words, 0, new byte[0]).anchorSp();
    if (!thread.hasOnStack(sp)) {
      return null;
    }
    long first = sp - BELOW_SP;
    return build(
        words, first, memory.bytes(first, (int) Math.min(MAX_STACK, thread.stackTop() - first)));
  }

  private SampleRecord build(long[] words, long stackStart, byte[] stack) {
    SampleBuilder builder =
        new SampleBuilder(tables.hotSpot().facts().architecture(), stackStart, stack);
    tables.words().stamp(builder, words);
    tables.words().describeJavaThread(builder, words);
    return builder.build(0, System.nanoTime());
  }
}
