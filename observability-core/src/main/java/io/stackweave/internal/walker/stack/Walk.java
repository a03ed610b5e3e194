package io.stackweave.internal.walker.stack;

import io.stackweave.internal.arch.Registers;
import io.stackweave.walker.PhysicalFrame;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The physical frames of one sample, leaf first. The walker uses it again for the next sample. */
public final class Walk {
  /** A step that was not by a table is trusted once this many frames have followed from it. */
  private static final int FRAMES_TO_CONFIRM = 3;

  /** A 1 MB stack holds 65,536 of the smallest frames. */
  private static final int MAX_FRAMES = 1 << 17;

  private Place[] places;

  /** The pc, sp and fp of each frame. A frozen one has indexes of words, that of its sp negated. */
  private long[] registers;

  private int size;
  private int steps;
  private int doubtedFrom;
  private @Nullable Gap lastGap;
  private long edition;
  public int leafCompileId;

  public Walk() {
    this(256);
  }

  private Walk(int capacity) {
    places = new Place[capacity];
    registers = new long[3 * capacity];
  }

  /** Changes when it is used again, so that what was made of it may be kept until then. */
  long edition() {
    return edition;
  }

  public int size() {
    return size;
  }

  public Place place(int frame) {
    return places[frame];
  }

  public long pc(int frame) {
    return registers[3 * frame];
  }

  public long sp(int frame) {
    return isFrozen(frame) ? 0 : registers[3 * frame + 1];
  }

  public long fp(int frame) {
    return isFrozen(frame) ? 0 : registers[3 * frame + 2];
  }

  /** Whether it is a virtual thread's frame in the heap, which has no sp and no fp. */
  public boolean isFrozen(int frame) {
    return registers[3 * frame + 1] < 0;
  }

  /** Of a frozen frame: the index of the word that its sp would point to. */
  public long frozenSp(int frame) {
    return -registers[3 * frame + 1];
  }

  /** Likewise for an interpreted frame's fp; for a compiled one, where its fp is saved. */
  public long frozenFp(int frame) {
    return registers[3 * frame + 2];
  }

  /** Says where the frame that was added last lies among frozen ones. */
  public void freezeLast(long sp, long fp) {
    registers[3 * size - 2] = -sp;
    registers[3 * size - 1] = fp;
  }

  /** Adds a frame of another walk, perhaps under another name. */
  void add(Place place, Walk other, int frame) {
    add(place, other.pc(frame), other.registers[3 * frame + 1], other.registers[3 * frame + 2]);
  }

  /** The gap nearest the root, or null if the stack is whole. */
  public @Nullable Gap gap() {
    return lastGap;
  }

  /** The compile id of the leaf, if it is a compiled method; otherwise 0. */
  public int leafCompileId() {
    return leafCompileId;
  }

  /**
   * Whether too many frames were met. That counts each of neighbouring gaps, which are kept as one.
   */
  public boolean isFull() {
    return steps >= MAX_FRAMES;
  }

  /** Makes it a stack that is nothing but a gap. */
  public Walk only(Gap gap) {
    clear();
    addGap(gap);
    return this;
  }

  /** Makes it a stack that was kept, leaf first. */
  public Walk only(Place[] kept) {
    clear();
    for (Place place : kept) {
      add(place, 0, 0, 0);
    }
    return this;
  }

  /** A copy of the frames from one on, under a new leaf. */
  public Place[] under(Place leaf, int from) {
    Place[] copy = new Place[1 + size - from];
    copy[0] = leaf;
    System.arraycopy(places, from, copy, 1, size - from);
    return copy;
  }

  public Walk copy() {
    Walk copy = new Walk(size + 1);
    copy.clear();
    copy.append(this, 0, size);
    return copy;
  }

  public void clear() {
    edition++;
    size = steps = 0;
    doubtedFrom = -1;
    lastGap = null;
    leafCompileId = 0;
  }

  public void add(Place place, Registers frame) {
    add(place, frame.pc(), frame.sp(), frame.fp());
  }

  public void add(Place place, long pc, long sp, long fp) {
    steps++;
    boolean isGap = place.kind() == PhysicalFrame.Kind.GAP;
    if (isGap && size > 0 && places[size - 1].kind() == PhysicalFrame.Kind.GAP) {
      return;
    }
    lastGap = isGap ? place.gap() : lastGap;
    if (size == places.length) {
      places = Arrays.copyOf(places, 2 * size);
      registers = Arrays.copyOf(registers, 6 * size);
    }
    registers[3 * size] = pc;
    registers[3 * size + 1] = sp;
    registers[3 * size + 2] = fp;
    places[size++] = place;
  }

  public void append(Walk other, int from, int to) {
    for (int frame = from; frame < to; frame++) {
      add(other.place(frame), other, frame);
    }
  }

  /** Drops the frames from an index on. */
  public void takeBackTo(int frame) {
    size = frame;
    lastGap = null;
    for (int i = 0; i < size; i++) {
      lastGap = places[i].kind() == PhysicalFrame.Kind.GAP ? places[i].gap() : lastGap;
    }
  }

  /** The next frames rest on a return address that might be left over from an earlier call. */
  public void doubt() {
    if (!isDoubted()) {
      doubtedFrom = size;
    }
  }

  /** Ends a run of frames. A doubted step that led straight to a broken frame is taken back. */
  public void addGap(Gap gap) {
    if (isDoubted() && gap != Gap.FROZEN_FRAMES && gap != Gap.STACK_TOO_DEEP) {
      size = doubtedFrom;
    }
    doubtedFrom = -1;
    add(Place.of(gap), 0, 0, 0);
  }

  public boolean isDoubted() {
    return doubtedFrom >= 0 && size - doubtedFrom < FRAMES_TO_CONFIRM;
  }
}
