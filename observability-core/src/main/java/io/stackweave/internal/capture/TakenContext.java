package io.stackweave.internal.capture;

import io.stackweave.Settings;
import io.stackweave.internal.arch.x86_64.Registers;
import io.stackweave.internal.arch.x86_64.TableUnwinder;
import io.stackweave.internal.probe.Probe;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.walker.ThreadContext;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A sample record, with the version of its layout. */
public final class TakenContext implements ThreadContext {
  private static final int MAGIC = 0x53574358;
  private static final int PREFIX_BYTES = 8;

  private final int version;
  private final byte[] record;

  TakenContext(int version, byte[] record) {
    this.version = version;
    this.record = record;
  }

  public static ThreadContext fromBytes(byte[] saved) {
    if (saved.length < PREFIX_BYTES + SampleRecord.STACK_AT
        || ByteBuffer.wrap(saved).getInt() != MAGIC) {
      throw new IllegalArgumentException(
          "These bytes are not a thread context; give what ThreadContext.toBytes returned");
    }
    return new TakenContext(
        ByteBuffer.wrap(saved).getInt(4), Arrays.copyOfRange(saved, PREFIX_BYTES, saved.length));
  }

  /**
   * Null for a null context, a foreign one, or one of a version that this release does not know.
   */
  static @Nullable SampleRecord recordOf(@Nullable ThreadContext context) {
    return context instanceof TakenContext taken && taken.version == Probe.VERSION
        ? SampleRecord.of(taken.record.clone())
        : null;
  }

  public static long pcOf(@Nullable ThreadContext context) {
    SampleRecord sample = recordOf(context);
    if (sample == null) {
      return 0;
    }
    Registers registers = new Registers();
    registers.load(sample);
    return PcReader.read(registers);
  }

  private static final class PcReader {
    private static final TableUnwinder UNWINDER =
        new TableUnwinder(new Memory(Probe.load(Settings.fromEnvironment()).memory()));

    static synchronized long read(Registers registers) {
      return UNWINDER.pc(registers);
    }
  }

  @Override
  public int tid() {
    return SampleRecord.of(record.clone()).tid();
  }

  @Override
  public byte[] toBytes() {
    return ByteBuffer.allocate(PREFIX_BYTES + record.length)
        .putInt(MAGIC)
        .putInt(version)
        .put(record)
        .array();
  }
}
