package io.stackweave.internal.target.recorded;

import io.stackweave.internal.arch.Architecture;
import io.stackweave.internal.target.SampleBuilder;
import io.stackweave.internal.target.SampleRecord;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** Saves what a walk reads of a sample, field by field, so that the record's layout may change. */
final class SavedSamples {
  private SavedSamples() {}

  static void write(SampleRecord sample, DataOutput out) throws IOException {
    byte[] stack = sample.stackBytes();
    out.writeLong(sample.stackEnd() - stack.length);
    out.writeInt(stack.length);
    out.write(stack);
    out.writeBoolean(sample.cut());
    out.writeBoolean(sample.blocked());
    out.writeLong(sample.anchorSp());
    out.writeLong(sample.anchorPc());
    out.writeLong(sample.anchorFp());
    out.writeInt(sample.javaState());
    out.writeInt(sample.osState());
    out.writeInt(SampleRecord.STAMP_COUNT);
    for (int counter = 0; counter < SampleRecord.STAMP_COUNT; counter++) {
      out.writeLong(sample.stamp(counter));
    }
    out.writeLong(sample.knownRegisters());
    for (long left = sample.knownRegisters(); left != 0; left &= left - 1) {
      out.writeLong(sample.register(Long.numberOfTrailingZeros(left)));
    }
  }

  /** The sample gets the present time, so it is older than all that a later walker reads. */
  static SampleRecord read(DataInput in, Architecture architecture) throws IOException {
    long stackStart = in.readLong();
    byte[] stack = new byte[in.readInt()];
    in.readFully(stack);
    SampleBuilder sample =
        new SampleBuilder(architecture, stackStart, stack)
            .cut(in.readBoolean())
            .blocked(in.readBoolean())
            .anchor(in.readLong(), in.readLong(), in.readLong())
            .states(in.readInt(), in.readInt());
    for (int counter = 0, count = in.readInt(); counter < count; counter++) {
      sample.stamp(counter, in.readLong());
    }
    for (long left = in.readLong(); left != 0; left &= left - 1) {
      sample.register(Long.numberOfTrailingZeros(left), in.readLong());
    }
    return sample.build(0, System.nanoTime());
  }
}
