package io.stackweave.internal.arch;

/** Memory that holds instructions. A read of what is not there throws. */
public interface Code {
  int u8(long address);

  /** A little-endian number of up to 8 bytes. */
  long unsigned(long address, int size);
}
