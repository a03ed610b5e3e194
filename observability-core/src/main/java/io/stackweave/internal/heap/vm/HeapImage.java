package io.stackweave.internal.heap.vm;

import io.stackweave.internal.heap.graph.AddressTable;
import io.stackweave.internal.heap.scratch.MappedFile;
import io.stackweave.internal.heap.scratch.Scratch;
import io.stackweave.internal.hotspot.HeapRange;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.walker.ProcessMemory;
import java.util.List;
import java.util.stream.Stream;

/**
 * A JVM's memory, with its Java heap brought into a temporary file. A frozen copy is dangerous only
 * while it shares pages that the application writes to, so those are taken first and fast. Other
 * memory is fetched in blocks as it is needed.
 */
final class HeapImage implements ProcessMemory {
  private static final int PIECE = 256 << 10;
  private static final int BLOCK = 32 << 10;

  /** A multiple of every size of page. */
  private static final long PAGE = 64 << 10;

  private static final long DROP_EVERY = 4 << 20;
  private static final long UNREADABLE = -1;

  final MappedFile file;
  private final StillMemory memory;
  private final Scratch scratch;
  private final MappedFile blocks;
  private final AddressTable<Long> blockPlaces = new AddressTable<>();
  private final byte[] block = new byte[BLOCK];
  private HeapRange range = HeapRange.UNKNOWN;
  private long usedBytes, lostBytes;

  HeapImage(StillMemory memory, Scratch scratch) {
    this.memory = memory;
    this.scratch = scratch;
    file = scratch.file();
    blocks = scratch.file();
  }

  long usedBytes() {
    return usedBytes;
  }

  /** Of the used bytes, those that could not be read, as in a core file that was cut short. */
  long lostBytes() {
    return lostBytes;
  }

  /** What lies outside the spaces then reads as zeros, and so as no object. */
  void load(HeapRange heap, List<Spaces.Space> spaces) {
    long end = heap.start();
    for (Spaces.Space space : spaces) {
      if (space.start() < end || space.top() > heap.start() + heap.bytes()) {
        throw new Unreadable();
      }
      drop(/* start= */ end, /* end= */ space.start());
      end = space.top();
      usedBytes += space.top() - space.start();
    }
    drop(end, heap.start() + heap.bytes());
    scratch.require(usedBytes);
    byte[] piece = new byte[PIECE];
    Stream.concat(
            spaces.stream().filter(Spaces.Space::young),
            spaces.stream().filter(space -> !space.young()))
        .forEachOrdered(space -> load(space, heap.start(), piece));
    range = heap;
  }

  @Override
  public boolean read(long address, byte[] into, int offset, int length) {
    if (address >= range.start() && address - range.start() <= range.bytes() - length) {
      file.read(address - range.start(), into, offset, length);
      return true;
    }
    long start = address & -BLOCK;
    long place = address + length <= start + BLOCK ? placeOf(start) : UNREADABLE;
    if (place == UNREADABLE) {
      return memory.read(address, into, offset, length);
    }
    blocks.read(place + address - start, into, offset, length);
    return true;
  }

  private long placeOf(long start) {
    Long place = blockPlaces.get(start);
    if (place == null) {
      place = memory.read(start, block, 0, BLOCK) ? (long) BLOCK * blockPlaces.size() : UNREADABLE;
      if (place != UNREADABLE) {
        blocks.write(place, block, BLOCK);
      }
      blockPlaces.put(start, place);
    }
    return place;
  }

  private void load(Spaces.Space space, long heapStart, byte[] piece) {
    long kept = space.start();
    for (long at = space.start(); at < space.top(); at += PIECE) {
      int length = (int) Math.min(PIECE, space.top() - at);
      if (memory.read(at, piece, 0, length)) {
        file.write(at - heapStart, piece, length);
      } else {
        lostBytes += length;
      }
      if (at + length - kept >= DROP_EVERY || at + length == space.top()) {
        drop(kept, at + length);
        kept = (at + length) & -PAGE;
      }
      scratch.check();
    }
  }

  private void drop(long start, long end) {
    long first = (start + PAGE - 1) & -PAGE;
    if ((end & -PAGE) > first) {
      memory.drop(first, (end & -PAGE) - first);
    }
  }
}
