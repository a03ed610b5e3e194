package io.stackweave.internal.hotspot.code;

/** The bytecodes that call a method, with the forms that the VM rewrites them to. */
final class Opcodes {
  /** A method handle's or a variable handle's call. */
  static final int INVOKE_HANDLE = 233;

  private static final int INVOKE_VIRTUAL = 182, INVOKE_DYNAMIC = 186, INVOKE_FINAL = 227;

  private Opcodes() {}

  static boolean isCall(int opcode) {
    return (opcode >= INVOKE_VIRTUAL && opcode <= INVOKE_DYNAMIC)
        || opcode == INVOKE_FINAL
        || opcode == INVOKE_HANDLE;
  }
}
