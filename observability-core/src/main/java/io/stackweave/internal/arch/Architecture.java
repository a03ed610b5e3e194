package io.stackweave.internal.arch;

import java.util.function.LongSupplier;

/**
 * A processor, as Linux and HotSpot use it. It is that of the process that is read, which need not
 * be the one that reads. Immutable.
 */
public interface Architecture {
  /** Its name for people, and in the names of the folders that hold its native libraries. */
  String name();

  /** Its {@code e_machine} in ELF files. */
  int elfMachine();

  RegisterLayout registers();

  /** A register's name, as debuggers have it. */
  String registerName(int register);

  /**
   * The same, for a process whose code is all at or below an address. Where return addresses are
   * signed, the kernel gives the signature every bit that it does not use for addresses.
   */
  default Architecture withCodeUpTo(LongSupplier highestAddress) {
    return this;
  }

  KernelLayout kernel();

  /** How many bytes below sp may hold data that a walk needs. */
  int redZone();

  SystemCalls systemCalls();

  /** The frames of HotSpot in a feature release of the JDK. */
  FrameLayout frames(int release);

  CodePatterns patterns(Code code);

  Emulator emulator(Code code);
}
