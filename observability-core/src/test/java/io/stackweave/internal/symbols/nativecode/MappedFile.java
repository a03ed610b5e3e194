package io.stackweave.internal.symbols.nativecode;

import io.stackweave.internal.target.LoadedModule;
import io.stackweave.walker.ProcessMemory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A library laid out as the loader would, in an array, so that its file may change or go. */
final class MappedFile implements ProcessMemory {
  static final long BIAS = 0x7f12_3400_0000L;

  private static final AtomicLong SERIALS = new AtomicLong();

  private final byte[] memory;
  private final LoadedModule module;
  private boolean loaded = true;

  MappedFile(Path file) {
    try {
      ByteBuffer elf = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
      memory = new byte[Math.min(elf.capacity(), 32 << 20) + (4 << 20)];
      long codeOffset = 0;
      long codeStart = 0;
      long codeLimit = 0;
      for (int i = 0; i < elf.getShort(56); i++) {
        int header = (int) elf.getLong(32) + 56 * i;
        int offset = (int) elf.getLong(header + 8);
        int address = (int) elf.getLong(header + 16);
        int size = (int) elf.getLong(header + 32);
        if (elf.getInt(header) == 1) {
          elf.get(offset, memory, address, size);
          if ((elf.getInt(header + 4) & 1) != 0) {
            codeOffset = offset;
            codeStart = BIAS + address;
            codeLimit = codeStart + size;
          }
        }
      }
      long inode = (Long) Files.getAttribute(file, "unix:ino");
      module =
          new LoadedModule(
              SERIALS.incrementAndGet(),
              file.toString(),
              inode,
              BIAS,
              BIAS,
              codeStart,
              codeLimit,
              codeOffset,
              buildId(file),
              this);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static String buildId(Path file) {
    Matcher note =
        Pattern.compile("Build ID: (\\w+)").matcher(Fixtures.tool("readelf", "-n", file).run());
    return note.find() ? note.group(1) : "";
  }

  LoadedModule module() {
    return module;
  }

  void unload() {
    loaded = false;
  }

  @Override
  public boolean read(long address, byte[] into, int offset, int length) {
    if (!loaded || address < BIAS || address > BIAS + memory.length - length) {
      return false;
    }
    System.arraycopy(memory, (int) (address - BIAS), into, offset, length);
    return true;
  }
}
