package io.stackweave.internal.walker;

import io.stackweave.internal.arch.CodePatterns;
import io.stackweave.internal.arch.FrameLayout;
import io.stackweave.internal.arch.UnwindRule;
import io.stackweave.internal.target.CLibrary;
import io.stackweave.internal.target.ModuleTable;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.walker.stack.Place;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the caller of a leaf that sleeps with its return address in the link register, which the
 * kernel does not tell. All of the C library's waits are such leaves from glibc 2.41 on.
 *
 * <p>The caller's frame starts at the leaf's, and GCC saves the caller's own return address in its
 * second word. The call before that address names a function. It is accepted only if it calls the
 * leaf, and if at each such call its table puts its return address in that very word. Both must be
 * in glibc, all of which GCC compiles: another compiler may leave a stale address there.
 */
final class LeafCallers {
  private static final int MAX_FUNCTION_BYTES = 16 * 1024;

  private final Cursor cursor;
  private final ModuleTable modules;
  private final TableUnwinder tables;
  private final CodePatterns patterns;
  private final LongPredicate isReturnAddress;

  /** By the caller's own return address, if that is in the same library. */
  private final SiteTable<Caller> known;

  /**
   * A function that calls a leaf.
   *
   * @param place at the function's start if it has several such calls, so that none is guessed
   */
  record Caller(long leaf, ModuleTable.Entry module, long pc, Place place, UnwindRule rule) {}

  LeafCallers(
      Cursor cursor,
      ModuleTable modules,
      TableUnwinder tables,
      CodePatterns patterns,
      LongPredicate isReturnAddress,
      int siteLimit) {
    this.cursor = cursor;
    this.modules = modules;
    this.tables = tables;
    this.patterns = patterns;
    this.isReturnAddress = isReturnAddress;
    known = new SiteTable<>(siteLimit);
  }

  void clear() {
    known.clear();
  }

  /** The caller of the leaf that starts at an address, given the caller's sp; null if unsure. */
  @Nullable Caller find(ModuleTable.Entry module, long leaf, long callerSp) {
    long above =
        cursor.layout.codeAddress(cursor.sample.word(callerSp + FrameLayout.RETURN_ADDRESS));
    Caller caller = known.get(above, Cursor.Arrival.FROM_LEAF);
    if (caller != null && caller.leaf() == leaf && caller.module().equals(module)) {
      return caller;
    }
    try {
      caller =
          isReturnAddress.test(above) ? read(module, leaf, patterns.calleeBefore(above)) : null;
    } catch (Unreadable notCode) {
      return null;
    }
    if (caller != null && module.equals(modules.find(above, cursor.libraryStamp))) {
      known.put(above, Cursor.Arrival.FROM_LEAF, caller);
    }
    return caller;
  }

  private @Nullable Caller read(ModuleTable.Entry module, long leaf, long function) {
    if (function == 0
        || !CLibrary.isGlibc(module.module().path())
        || !module.equals(modules.find(function, cursor.libraryStamp))) {
      return null;
    }
    long header = module.image().unwindHeader();
    TableUnwinder.Entry entry = tables.describe(header, function, cursor.sample);
    if (entry.functionStart() != function || entry.functionEnd() - function > MAX_FUNCTION_BYTES) {
      return null;
    }
    long[] calls = patterns.findCallsOf(leaf, function, entry.functionEnd());
    UnwindRule rule = null;
    for (long call : calls) {
      UnwindRule here = tables.describe(header, call - 1, cursor.sample).rule();
      if (here == null
          || !savesReturnAddressFirst(here)
          || (rule != null && rule.offset() != here.offset())) {
        return null;
      }
      rule = here;
    }
    if (rule == null) {
      return null;
    }
    long inside = calls.length == 1 ? calls[0] - 1 : function;
    return new Caller(
        leaf, module, calls[0], Place.inModule(module.module(), inside, function), rule);
  }

  private boolean savesReturnAddressFirst(UnwindRule rule) {
    return rule.base() == cursor.layout.sp()
        && rule.offset() + rule.returnSlot() == FrameLayout.RETURN_ADDRESS;
  }
}
