package io.stackweave.agent.internal.input.jfr.parser;

/** Values of one type, one after the other. Each takes the place of the one before. */
public abstract sealed class Sequence extends Values {
  final Cursor in;

  private Sequence(Chunk chunk, Type type, Cursor in) {
    super(chunk, type);
    this.in = in;
  }

  /** Moves to the next, or at first to the first. */
  public abstract boolean next();

  /** Those of an array, whose bytes were checked when its owner was read. */
  static final class Elements extends Sequence {
    private int left;

    Elements(Chunk chunk, Type type, Cursor in, int count) {
      super(chunk, type, in);
      left = count;
    }

    @Override
    public boolean next() {
      if (left == 0) {
        return false;
      }
      left--;
      in.fields(type, values);
      return true;
    }
  }

  /** The events of a type among a run of records, whose sizes were checked. */
  static final class Events extends Sequence {
    private final int last;

    Events(Chunk chunk, Type type, int first, int last) {
      super(chunk, type, chunk.cursor(first));
      this.last = last;
    }

    @Override
    public boolean next() {
      while (in.at <= last) {
        int end = in.at + (int) in.number();
        boolean found = in.number() == type.id && readsUpTo(end);
        in.at = end;
        if (found) {
          return true;
        }
      }
      return false;
    }

    private boolean readsUpTo(int end) {
      try {
        in.fields(type, values);
        in.require(in.at <= end);
        return true;
      } catch (IndexOutOfBoundsException damaged) {
        chunk.damagedRecords.add(end);
        return false;
      }
    }
  }
}
