package io.stackweave.stacks;

import java.util.Locale;

/**
 * The hard places that {@link SituationRecorder} catches a thread in, each with the stack that its
 * program must have there. A stack is a pattern over {@link Replay#describe}, from the leaf on.
 */
enum Situation {
  INTERPRETED("i:interpretedLeaf i:interpretedLoop"),
  INTERPRETER_ENTRY("i:interpretedLeaf i:interpretedLoop"),
  PROLOGUE("c:apartMiddle c:apartCaller [ci]:compiledLoop"),
  EPILOGUE("c:apartMiddle c:apartCaller [ci]:compiledLoop"),
  INLINED("c:inner c:outer c:apartInlining [ci]:inliningLoop"),
  ADAPTER("s:\\S*adapters c:apartCrossing [ci]:crossingLoop"),
  ITABLE_STUB("s:vtable\\S* c:apartDispatch [ci]:dispatchLoop"),
  ARRAYCOPY_STUB("s:\\S*arraycopy\\S* c:apartCopy [ci]:copyLoop"),
  VDSO("(n:\\[vdso] )+n:libc.so.6 (n:libjvm.so )*c:apartClock [ci]:clockLoop"),
  ASLEEP("(n:libc.so.6 )+(n:libjvm.so )+i:park i:park i:parkForever"),
  DEOPTIMIZED(".* i:parkForever i:interpretedWait d:speculate d:apartSpeculating i:deoptimized"),
  UPCALL(
      ".* i:parkForever i:run s:call_stub (n:libjvm.so )+n:libchain.so n:libchain.so i:callBack"),
  FOREIGN_UPCALL(".* i:parkForever .* s:[Uu]pcall\\S* n:libchain.so n:libchain.so i:callPointer"),
  SIGNAL_FRAME(
      "(n:libc.so.6 )+(n:libchain.so ){2}(n:\\[vdso] )?(n:libc.so.6 )+(n:libchain.so"
          + " ){2}i:stayOddly"),
  NO_TABLES("(n:libc.so.6 )+(n:libchain.so ){3}i:stayOddly"),
  NO_WAY_OUT("(n:libc.so.6 )+(n:libchain.so ){2}g:\\[gap:_no_unwind_table] i:stayOddly"),
  /** The code was compiled, and its class has been unloaded since. It must not be named. */
  FREED_CODE("g:\\[gap:_code_unloaded]");

  /** How every Java thread begins. Gaps in Java frames end at the call stub. */
  private static final String ROOT = "( [ci]:\\S+)* s:call_stub( n:libjvm.so)+( n:libc.so.6)+";

  final String stack;

  Situation(String leaf) {
    stack = leaf + ROOT;
  }

  boolean occursOn(int release) {
    return this != FOREIGN_UPCALL || release >= 21;
  }

  /** An emulator takes minutes to bring some about, so AArch64 does without those. */
  boolean isRecordedOn(String processor, int release) {
    boolean slow = this == FREED_CODE || (release == 25 && (this == INTERPRETED || this == VDSO));
    return occursOn(release) && (!slow || processor.equals("amd64"));
  }

  /** Freeing code changes what every other walk reads, so it has a recording of its own. */
  String fileName(int release) {
    return "jdk" + release + (this == FREED_CODE ? "-freed" : "") + ".recording";
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
