package io.stackweave.internal.process;

import io.stackweave.Settings;
import io.stackweave.internal.arch.Architecture;
import io.stackweave.internal.arch.Registers;
import io.stackweave.internal.probe.LibUnwind;
import io.stackweave.internal.probe.Probe;
import io.stackweave.internal.target.FirstRecordLayout;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.walker.ThreadContext;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A sample record, with the version of its layout. */
public final class TakenContext implements ThreadContext {
  private static final int MAGIC = 0x53574358;
  private static final int PREFIX_BYTES = 8;

  private final int version;
  private final byte[] record;
  private final String name;

  public TakenContext(int version, byte[] record) {
    this(version, record, "");
  }

  public TakenContext(int version, byte[] record, String name) {
    this.name = name;
    this.version = version;
    this.record = record;
  }

  public static ThreadContext fromBytes(byte[] saved) {
    boolean first =
        saved.length >= PREFIX_BYTES
            && ByteBuffer.wrap(saved).getInt(4) == FirstRecordLayout.VERSION;
    if (saved.length < PREFIX_BYTES + (first ? FirstRecordLayout.STACK_AT : SampleRecord.STACK_AT)
        || ByteBuffer.wrap(saved).getInt() != MAGIC) {
      throw new IllegalArgumentException(
          "These bytes are not a thread context; give what ThreadContext.toBytes returned");
    }
    byte[] record = Arrays.copyOfRange(saved, PREFIX_BYTES, saved.length);
    return first
        ? new TakenContext(SampleRecord.VERSION, FirstRecordLayout.upgrade(record))
        : new TakenContext(ByteBuffer.wrap(saved).getInt(4), record);
  }

  /**
   * Null for a null context, a foreign one, or one of a version that this release does not know.
   */
  public static @Nullable SampleRecord recordOf(@Nullable ThreadContext context) {
    return context instanceof TakenContext taken && taken.version == SampleRecord.VERSION
        ? SampleRecord.of(taken.record.clone())
        : null;
  }

  public static long pcOf(@Nullable ThreadContext context) {
    SampleRecord sample = recordOf(context);
    return sample == null
        ? 0
        : sample.architecture().map(on -> PcReader.read(sample, on)).orElse(0L);
  }

  private static final class PcReader {
    private static final Memory MEMORY =
        new Memory(Probe.load(Settings.fromEnvironment()).memory());
    private static final Map<Architecture, LibUnwind> UNWINDERS = new HashMap<>();

    static synchronized long read(SampleRecord sample, Architecture architecture) {
      Registers registers = new Registers(architecture.registers());
      sample.loadInto(registers);
      LibUnwind libunwind =
          UNWINDERS.computeIfAbsent(architecture, on -> new LibUnwind(MEMORY, on));
      libunwind.setRegisters(registers);
      return libunwind.pc();
    }
  }

  @Override
  public String name() {
    return name;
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
