package io.stackweave.internal.hotspot.locals;

import java.util.List;

/**
 * What a method's class file says of its variables. A type is the first letter of a descriptor,
 * with {@code L} for arrays too.
 *
 * @param code as the interpreter has rewritten it
 * @param parameters with {@code this} first, if it has one; each is in scope throughout
 * @param declared the table of local variables; empty without debug information
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
record MethodBody(
    byte[] code,
    int slots,
    List<Handler> handlers,
    List<Declared> parameters,
    List<Declared> declared) {

  /** The range ends before {@code end}. */
  record Handler(int start, int end, int target, boolean catchesAll) {}

  /** A variable, in scope from {@code start} to before {@code end}. */
  record Declared(String name, char type, int slot, int start, int end) {
    boolean isInScopeAt(int bci) {
      return bci >= start && bci < end;
    }
  }

  static char typeOf(char descriptor) {
    return descriptor == '[' ? 'L' : descriptor;
  }

  /** The type as bytecodes see it, which know no number smaller than an int. */
  static char kindOf(char type) {
    return "ZBCS".indexOf(type) >= 0 ? 'I' : type;
  }

  static int widthOf(char type) {
    return type == 'J' || type == 'D' ? 2 : 1;
  }
}
