package io.stackweave.internal.target;

import io.stackweave.internal.arch.Code;
import io.stackweave.walker.ProcessMemory;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * Typed reads of a process, which throw {@link Unreadable}. Blocks are kept until {@link #forget},
 * because a read is a system call and its neighbours usually follow. For one thread at a time.
 */
public final class Memory implements Code {
  private static final int BLOCK = 512;
  private static final int BLOCKS = 64;
  private static final int MAX_TEXT = 4096;
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final ProcessMemory process;

  // Spare bytes at the end let any field be read as a whole word.
  private final byte[] blocks = new byte[BLOCK * BLOCKS + Long.BYTES];
  private final long[] addresses = new long[BLOCKS];
  private final byte[] word = new byte[Long.BYTES];
  private long filled;
  private @Nullable SteadyPages steady;

  /** The same pages, while they answer reads. */
  private @Nullable SteadyPages answering;

  public Memory(ProcessMemory process) {
    this.process = process;
  }

  public ProcessMemory process() {
    return process;
  }

  /** Makes later reads see the process as it is then. */
  public void forget() {
    filled = 0;
  }

  /** Runs a trial of the reads for many {@link #replay}s. What it reads must count for nothing. */
  public void rehearse(Runnable reads) {
    steady = steady != null ? steady : new SteadyPages(process);
    steady.beginRehearsal();
    answering = steady;
    try {
      reads.run();
    } finally {
      steady.endRehearsal();
      endReplay();
    }
  }

  /**
   * Lets reads see one moment of the last rehearsal, whatever {@link #forget} says. The first that
   * cannot ends the replay, so time never goes back during it.
   */
  public void replay() {
    answering = steady;
  }

  public void endReplay() {
    if (answering != null) {
      answering = null;
      forget();
    }
  }

  @Override
  public int u8(long address) {
    return answering != null ? (int) unsigned(address, 1) : blocks[index(address)] & 0xff;
  }

  public int u16(long address) {
    return (int) unsigned(address, 2);
  }

  public int i32(long address) {
    return (int) unsigned(address, 4);
  }

  public long word(long address) {
    return unsigned(address, 8);
  }

  @Override
  public long unsigned(long address, int size) {
    if (answering != null && answering.find(address, size)) {
      return answering.value;
    }
    if ((address & (BLOCK - 1)) + size <= BLOCK) {
      return (long) LONG.get(blocks, index(address)) & (-1L >>> (64 - 8 * size));
    }
    long value = 0;
    for (int i = 0; i < size; i++) {
      value |= (long) u8(address + i) << (8 * i);
    }
    return value;
  }

  /** Reads a counter as it is now, after all earlier reads. */
  public long counter(long address, int size) {
    if (answering != null && answering.find(address, size)) {
      return answering.value;
    }
    leaveReplay();
    return counter(process, address, size, word);
  }

  /** The same for any thread, with no blocks to allocate. */
  static long counter(ProcessMemory process, long address) {
    return counter(process, address, Long.BYTES, new byte[Long.BYTES]);
  }

  private static long counter(ProcessMemory process, long address, int size, byte[] word) {
    VarHandle.acquireFence();
    LONG.set(word, 0, 0L);
    if (!process.read(address, word, 0, size)) {
      throw new Unreadable();
    }
    return (long) LONG.get(word, 0);
  }

  public byte[] bytes(long address, int length) {
    byte[] bytes = new byte[length];
    for (int done = 0; done < length; ) {
      int from = index(address + done);
      int count = Math.min(length - done, BLOCK - from % BLOCK);
      System.arraycopy(blocks, from, bytes, done, count);
      done += count;
    }
    return bytes;
  }

  /** Reads text up to its NUL. */
  public String text(long address) {
    int length = 0;
    for (boolean ended = false; !ended; ) {
      int from = index(address + length);
      int blockEnd = from - from % BLOCK + BLOCK;
      int at = from;
      while (at < blockEnd && blocks[at] != 0) {
        at++;
      }
      ended = at < blockEnd;
      length = Unreadable.within(length + at - from, 0, MAX_TEXT);
    }
    return new String(bytes(address, length), StandardCharsets.UTF_8);
  }

  private void leaveReplay() {
    if (answering != null && !answering.rehearses()) {
      endReplay();
    }
  }

  private int index(long address) {
    long start = address & -BLOCK;
    // A null pointer is unreadable at any time.
    if (start != 0) {
      leaveReplay();
    }
    int block = (int) (start / BLOCK) & (BLOCKS - 1);
    if ((filled >>> block & 1) == 0 || addresses[block] != start) {
      load(block, start);
    }
    return block * BLOCK + (int) (address - start);
  }

  private void load(int block, long start) {
    filled &= ~(1L << block);
    if (start <= 0 || !process.read(start, blocks, block * BLOCK, BLOCK)) {
      throw new Unreadable();
    }
    addresses[block] = start;
    filled |= 1L << block;
  }
}
