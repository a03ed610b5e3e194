package io.stackweave.walker;

/** The memory of a live or recorded process. No address, however wrong, may crash the reader. */
public interface ProcessMemory {
  /**
   * Copies bytes into an array.
   *
   * @return false if any of them cannot be read
   */
  boolean read(long address, byte[] into, int offset, int length);
}
