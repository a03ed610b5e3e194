package io.stackweave.internal.arch;

import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;

/**
 * A processor's numbers for the system calls that can block or that Stackweave makes, and the code
 * that makes a call.
 */
public final class SystemCalls {
  private final Map<Integer, String> names = new HashMap<>();
  private final int instructionBytes;
  private final String genericWrapperEnd;

  /**
   * Reads a table.
   *
   * @param numbers words of the form {@code futex=202}
   * @param genericWrapperEnd in hexadecimal
   */
  public SystemCalls(String numbers, int instructionBytes, String genericWrapperEnd) {
    for (String call : numbers.strip().replace('\n', ' ').split(" ", -1)) {
      int equals = call.indexOf('=');
      names.put(Integer.parseInt(call.substring(equals + 1)), call.substring(0, equals));
    }
    this.instructionBytes = instructionBytes;
    this.genericWrapperEnd = genericWrapperEnd;
  }

  /** Empty for a negative number, which stands for no call. */
  public String name(int number) {
    String name = names.get(number);
    return name != null ? name : number < 0 ? "" : "system call " + number;
  }

  /** Of a call that is in the table. */
  public int number(String name) {
    return names.entrySet().stream()
        .filter(call -> call.getValue().equals(name))
        .findFirst()
        .orElseThrow()
        .getKey();
  }

  /** How far the kernel sets the pc back to start a call again. */
  public int instructionBytes() {
    return instructionBytes;
  }

  /** The code before the pc of a thread that sleeps in glibc's {@code syscall(2)}. */
  public byte[] genericWrapperEnd() {
    return HexFormat.of().parseHex(genericWrapperEnd);
  }
}
