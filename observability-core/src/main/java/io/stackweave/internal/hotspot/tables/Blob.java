package io.stackweave.internal.hotspot.tables;

/**
 * A piece of generated code.
 *
 * @param frameBytes its frame's size, return address included; 0 if it has none of fixed size
 * @param frameComplete the address from which that frame is built, or 0
 */
public record Blob(
    long address, String name, long codeStart, long codeEnd, int frameBytes, long frameComplete) {
  public boolean isNmethod() {
    return name.endsWith("nmethod");
  }

  /** Whether it moves arguments between the interpreter's and compiled code's conventions. */
  public boolean isAdapter() {
    return name.endsWith("adapters");
  }

  /** Whether it holds hand-written routines, such as those that copy arrays. */
  public boolean holdsRoutines() {
    return name.startsWith("StubRoutines");
  }

  /** Whether it takes frames of the stack apart, so that running ahead in it leads nowhere. */
  public boolean rewritesFrames() {
    return name.equals("DeoptimizationBlob") || name.equals("UncommonTrapBlob");
  }

  /** Whether it is entered from the middle of a method, and not by a call. */
  public boolean interruptsMethods() {
    return name.equals("SafepointBlob")
        || name.equals("ExceptionBlob")
        || name.equals("DeoptimizationBlob");
  }

  /**
   * Whether its caller's frame is whole during the call, as it is for any call that may reach a
   * safepoint.
   */
  public boolean leadsToJava() {
    return isNmethod()
        || isAdapter()
        || frameBytes > 0
        || name.startsWith("vtable")
        || name.equals("InlineCacheBuffer");
  }

  /** Whether compiled code jumps to it without first taking down its own frame. */
  public boolean isEnteredWithFrame() {
    return name.equals("ExceptionBlob") || name.equals("DeoptimizationBlob");
  }

  /** Whether a compiler assembles code in it. That never runs there, and old code shows through. */
  public boolean isScratch() {
    return name.endsWith("_buffer") || name.endsWith(" CodeBuffer");
  }

  /** Whether it is surely older than any compiled method. Adapters and vtable stubs come later. */
  public boolean isFromStartUp() {
    return isPermanent()
        && (frameBytes > 0
            || holdsRoutines()
            || name.equals("InlineCacheBuffer")
            || name.equals("MethodHandles adapters"));
  }

  /** Whether it stays once it is there. Only the stubs for foreign functions come and go. */
  public boolean isPermanent() {
    return !isNmethod()
        && !name.startsWith("upcall")
        && !name.startsWith("Upcall")
        && !name.startsWith("nep_");
  }

  public boolean contains(long pc) {
    return pc >= codeStart && pc < codeEnd;
  }
}
