package io.stackweave.internal.definitions;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/** A list of samples that can only grow, packed so that millions of them make few objects. */
public final class Samples extends AbstractList<Sample> implements RandomAccess {
  private static final ThreadState[] STATES = ThreadState.values();
  private static final int CHUNK = 512;
  private static final int WORDS = 3;
  private static final int TAG_WORDS = 4;

  /** Per sample: the time; the location and context; the weight and state. */
  private final List<long[]> chunks = new ArrayList<>();

  /** Per sample: the trace, span and virtual thread. Null for a chunk that has none. */
  private final List<long @Nullable []> tags = new ArrayList<>();

  private int taggedChunks;
  private int size;

  @Override
  public int size() {
    return size;
  }

  @Override
  public boolean add(Sample sample) {
    append(
        sample.timeNanos(), sample.location(), sample.context(), sample.weight(), sample.state());
    SpanLink span = Objects.requireNonNullElse(sample.span(), new SpanLink(0, 0, 0));
    tagLast(span.traceHigh(), span.traceLow(), span.span(), sample.virtualThreadId());
    return true;
  }

  public void append(long timeNanos, int location, int context, long weight, ThreadState state) {
    if (size % CHUNK == 0) {
      chunks.add(new long[CHUNK * WORDS]);
      tags.add(null);
    }
    long[] chunk = chunks.get(size / CHUNK);
    int at = size++ % CHUNK * WORDS;
    chunk[at] = timeNanos;
    chunk[at + 1] = (long) location << 32 | Integer.toUnsignedLong(context);
    chunk[at + 2] = weight << 8 | code(state);
  }

  /** Gives the newest sample a span and a virtual thread; 0 stands for none. */
  public void tagLast(long traceHigh, long traceLow, long span, long virtualThreadId) {
    if ((span | virtualThreadId) != 0) {
      long[] chunk = tags.get(tags.size() - 1);
      if (chunk == null) {
        chunk = new long[CHUNK * TAG_WORDS];
        tags.set(tags.size() - 1, chunk);
        taggedChunks++;
      }
      int at = (size - 1) % CHUNK * TAG_WORDS;
      chunk[at] = traceHigh;
      chunk[at + 1] = traceLow;
      chunk[at + 2] = span;
      chunk[at + 3] = virtualThreadId;
    }
  }

  /** Adds to a sample's weight. Only for the list's maker, before a recording holds it. */
  public void addWeight(int index, long weight) {
    chunks.get(index / CHUNK)[index % CHUNK * WORDS + 2] += weight << 8;
  }

  /**
   * Gives every sample its final context, and moves it in time. Only for the list's maker,
   * likewise.
   */
  public void translate(int[] contexts, long addedNanos) {
    for (int index = 0; index < size; index++) {
      long[] chunk = chunks.get(index / CHUNK);
      int at = index % CHUNK * WORDS;
      chunk[at] += addedNanos;
      chunk[at + 1] = (chunk[at + 1] & -1L << 32) | contexts[(int) chunk[at + 1]];
    }
  }

  @Override
  public Sample get(int index) {
    long[] chunk = chunks.get(Objects.checkIndex(index, size) / CHUNK);
    int at = index % CHUNK * WORDS;
    long[] tag = tags.get(index / CHUNK);
    int tagAt = index % CHUNK * TAG_WORDS;
    SpanLink span =
        tag == null || tag[tagAt + 2] == 0
            ? null
            : new SpanLink(tag[tagAt], tag[tagAt + 1], tag[tagAt + 2]);
    return new Sample(
        chunk[at],
        (int) (chunk[at + 1] >> 32),
        (int) chunk[at + 1],
        chunk[at + 2] >> 8,
        STATES[(int) (chunk[at + 2] & 0xff)],
        span,
        tag == null ? 0 : tag[tagAt + 3]);
  }

  public long totalWeight() {
    long total = 0;
    for (int index = 0; index < size; index++) {
      total += chunks.get(index / CHUNK)[index % CHUNK * WORDS + 2] >> 8;
    }
    return total;
  }

  /** The weight of the samples that are a lock {@link Sample#holder() holder}'s. */
  public long holdersWeight() {
    long total = 0;
    for (int index = 0; index < size; index++) {
      long word = chunks.get(index / CHUNK)[index % CHUNK * WORDS + 2];
      total += STATES[(int) (word & 0xff)] == ThreadState.HOLDING ? word >> 8 : 0;
    }
    return total;
  }

  /** About how much heap they take. */
  public long bytes() {
    return 8L * CHUNK * ((long) WORDS * chunks.size() + (long) TAG_WORDS * taggedChunks);
  }

  @SuppressWarnings("EnumOrdinal") // The code never leaves this object.
  private static int code(ThreadState state) {
    return state.ordinal();
  }
}
