package io.stackweave.internal.hotspot.tables;

import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.Optional;

/** The VM's command-line flags. */
public final class VmFlags {
  private static final int ORIGIN_MASK = 0xf;

  private final Memory memory;
  private final VmStructs structs;

  public VmFlags(Memory memory, VmStructs structs) {
    this.memory = memory;
    this.structs = structs;
  }

  public record Flag(long address, boolean on, boolean isDefault) {}

  /** A boolean flag, if this VM has it. */
  public Optional<Flag> find(String name) {
    long first = memory.word(structs.get("JVMFlag::flags"));
    long size = structs.get("sizeof JVMFlag");
    long nameOffset = structs.get("JVMFlag::_name");
    long count = Unreadable.within(memory.word(structs.get("JVMFlag::numFlags")), 0, 10_000);
    for (long flag = first; flag < first + count * size; flag += size) {
      long text = memory.word(flag + nameOffset);
      if (text != 0 && memory.u8(text) == name.charAt(0) && memory.text(text).equals(name)) {
        long address = memory.word(flag + structs.get("JVMFlag::_addr"));
        return Optional.of(
            new Flag(
                address,
                memory.u8(address) != 0,
                (memory.i32(flag + structs.get("JVMFlag::_flags")) & ORIGIN_MASK) == 0));
      }
    }
    return Optional.empty();
  }

  public boolean isOn(String name) {
    return find(name).map(Flag::on).orElse(false);
  }
}
