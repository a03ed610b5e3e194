package io.stackweave.internal.output.jfr;

import java.io.IOException;
import java.io.OutputStream;

/**
 * The body of a JFR file: a run of records. Constants go out in many small checkpoint records, each
 * of which points back to the one before, so that none needs much memory.
 */
final class Chunk {
  static final int HEADER_BYTES = 68;

  private static final int CHECKPOINT = 1;
  private static final int CHECKPOINT_BYTES = 64 << 10;

  private final OutputStream out;
  private final Encoder constants = new Encoder();
  private final Encoder checkpoint = new Encoder();
  private JfrType pool = JfrType.SYMBOL;
  private int constantCount;
  private long position = HEADER_BYTES;
  private long lastCheckpoint;

  Chunk(OutputStream out) {
    this.out = out;
  }

  long position() {
    return position;
  }

  long lastCheckpoint() {
    return lastCheckpoint;
  }

  void write(Encoder record) throws IOException {
    position += record.moveTo(out);
  }

  /** Begins a constant. Its fields go to the encoder that is returned. */
  Encoder constant(JfrType type, long key) throws IOException {
    if (type != pool || constants.size() > CHECKPOINT_BYTES) {
      endConstants();
    }
    pool = type;
    constantCount++;
    return constants.number(key);
  }

  void endConstants() throws IOException {
    if (constantCount > 0) {
      long back = lastCheckpoint == 0 ? 0 : lastCheckpoint - position;
      lastCheckpoint = position;
      // The start and the duration; after the way back, no flags and one pool.
      checkpoint.number(CHECKPOINT).number(0).number(0).number(back).number(0).number(1);
      write(checkpoint.number(pool.id()).number(constantCount).append(constants));
      constants.clear();
      constantCount = 0;
    }
  }
}
