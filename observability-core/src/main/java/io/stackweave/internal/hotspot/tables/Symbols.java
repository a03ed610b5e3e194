package io.stackweave.internal.hotspot.tables;

import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;

/** Reads the names in metaspace. Anything that is not one is {@link Unreadable}. */
public final class Symbols {
  private static final int UTF8_TAG = 1;
  private static final int ARRAY_DATA = 4;

  private final Memory memory;
  private final long poolLength, poolTags, poolSize, symbolLength, symbolBody;

  public Symbols(Memory memory, VmStructs structs) {
    this.memory = memory;
    poolLength = structs.get("ConstantPool::_length");
    poolTags = structs.get("ConstantPool::_tags");
    poolSize = structs.get("sizeof ConstantPool");
    symbolLength = structs.get("Symbol::_length");
    symbolBody = structs.get("Symbol::_body[0]");
  }

  /** The text at an index of a constant pool. */
  public String constant(long pool, int index) {
    Unreadable.within(index, 1, memory.i32(pool + poolLength) - 1L);
    Unreadable.within(
        memory.u8(memory.word(pool + poolTags) + ARRAY_DATA + index), UTF8_TAG, UTF8_TAG);
    return text(memory.word(pool + poolSize + 8L * index));
  }

  /** Most symbols differ in their length already, and need no decoding. */
  public boolean is(long symbol, String ascii) {
    return memory.u16(symbol + symbolLength) == ascii.length() && text(symbol).equals(ascii);
  }

  public String text(long symbol) {
    int length = Unreadable.within(memory.u16(symbol + symbolLength), 1, 0xffff);
    byte[] text = memory.bytes(symbol + symbolBody - 2, length + 2);
    text[0] = (byte) (length >> 8);
    text[1] = (byte) length;
    try {
      return new DataInputStream(new ByteArrayInputStream(text)).readUTF();
    } catch (IOException notModifiedUtf8) {
      throw new Unreadable();
    }
  }
}
