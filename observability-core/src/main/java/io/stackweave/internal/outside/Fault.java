package io.stackweave.internal.outside;

import io.stackweave.internal.arch.Architecture;
import io.stackweave.internal.arch.SignalInfo;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.threads.ThreadTable;
import io.stackweave.internal.outside.access.FatalSignal;
import io.stackweave.internal.target.CodeMapping;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A fatal signal and the registers that it interrupted, put into words. */
final class Fault {
  /** Linux maps nothing below this, so a smaller address is a field's offset from null. */
  private static final long NULL_REACH = 64 << 10;

  /** The JVM's guard pages and the room that a signal's frame needs, with some to spare. */
  private static final long STACK_MARGIN = 64 << 10;

  private static final long FIELD_REACH = 4096;
  private static final int ADDRESS_BITS = 48;
  private static final int PLAIN_REGISTERS_A_LINE = 6;

  final FatalSignal signal;

  private final OutsideJvm jvm;
  private final OutsideThread thread;
  private final Architecture architecture;
  private final SignalInfo info;
  private final long[] registers;
  private final List<CodeMapping> libraries;

  /** The registers are empty if they are not known. */
  Fault(OutsideJvm jvm, OutsideThread thread, FatalSignal signal, long[] registers) {
    this.jvm = jvm;
    this.thread = thread;
    this.signal = signal;
    this.registers = registers;
    architecture = jvm.access.architecture();
    info = signal.info();
    libraries = CodeMapping.parse(jvm.access.maps());
  }

  /** The cause, and then the registers. Those mean nothing for a signal that was sent. */
  List<String> explain() {
    boolean faulted = info.code() > 0 && registers.length > 0;
    String cause = faulted && info.isMemoryFault() ? causeByRegisters() : "";
    cause = cause.isEmpty() ? signal.meaning(jvm.access.pid()) : cause;
    List<String> lines = new ArrayList<>();
    if (!cause.isEmpty()) {
      lines.add("cause: " + cause);
    }
    if (faulted) {
      addRegisters(lines);
    }
    return lines;
  }

  private String causeByRegisters() {
    long pc = registers[architecture.registers().pc()];
    if (info.isFetchAt(pc) && code(pc).isEmpty()) {
      return isNull(pc)
          ? "a call, a jump or a return went to a null pointer"
          : "a call, a jump or a return went to an address that has no code";
    }
    if (info.hasAddress() && isNull(info.detail())) {
      return "the code followed a null pointer";
    }
    return isOutOfStack() ? "the thread has used up its stack" : "";
  }

  /** With no room for a handler's frame, the kernel ends the process, and may give no address. */
  private boolean isOutOfStack() {
    long sp = registers[architecture.registers().sp()];
    ThreadTable.Entry entry = thread.entry;
    if (info.hasAddress()) {
      return info.detail() > sp - FIELD_REACH
          && info.detail() < sp + FIELD_REACH
          && (entry == null || sp < entry.stackLow() + STACK_MARGIN);
    }
    return entry != null && Math.abs(sp - entry.stackLow()) < STACK_MARGIN;
  }

  /** A line for each register that means something, and then the others side by side. */
  private void addRegisters(List<String> lines) {
    List<String> plain = new ArrayList<>();
    for (int register = 0; register < registers.length; register++) {
      long value = registers[register];
      String text = architecture.registerName(register) + "=0x" + Long.toHexString(value);
      String meaning = meaning(value);
      if (meaning.isEmpty()) {
        plain.add(text);
      } else {
        lines.add(text + " " + meaning);
      }
    }
    for (int from = 0; from < plain.size(); from += PLAIN_REGISTERS_A_LINE) {
      int to = Math.min(plain.size(), from + PLAIN_REGISTERS_A_LINE);
      lines.add(String.join(" ", plain.subList(from, to)));
    }
  }

  private String meaning(long value) {
    long toFault = info.detail() - value;
    if (info.isMemoryFault()
        && info.hasAddress()
        && !isNull(value)
        && toFault >= 0
        && toFault < FIELD_REACH) {
      return "is " + (toFault == 0 ? "" : toFault + " bytes before ") + "the address of the fault";
    }
    if (isText(value)) {
      return "cannot be an address, and looks like text";
    }
    // A negative int is no suspect.
    if (value >>> ADDRESS_BITS != 0 && value != (int) value) {
      return info.isMemoryFault() && !info.hasAddress() ? "cannot be an address" : "";
    }
    ThreadTable.Entry entry = thread.entry;
    return entry != null && value >= entry.stackLow() && value < entry.stackTop()
        ? "is in this thread's stack"
        : code(value);
  }

  private String code(long address) {
    HotSpot vm = jvm.hotSpot();
    if (vm != null && vm.codeCache().contains(address)) {
      return "is in the JVM's generated code";
    }
    for (CodeMapping library : libraries) {
      if (address >= library.start() && address < library.limit()) {
        String file = library.path().substring(library.path().lastIndexOf('/') + 1);
        return "is code, at " + file + "+0x" + Long.toHexString(address - library.header());
      }
    }
    return "";
  }

  private static boolean isNull(long address) {
    return address >= 0 && address < NULL_REACH;
  }

  /** As a pointer does that a string has overrun. */
  private static boolean isText(long value) {
    return IntStream.range(0, Long.BYTES)
        .map(index -> (byte) (value >> (Byte.SIZE * index)))
        .allMatch(character -> character >= ' ' && character <= '~');
  }
}
