package io.stackweave.internal.walker;

import io.stackweave.internal.arch.Architecture;
import io.stackweave.internal.arch.CodePatterns;
import io.stackweave.internal.arch.Emulator;
import io.stackweave.internal.arch.Guide;
import io.stackweave.internal.arch.KernelLayout;
import io.stackweave.internal.arch.Registers;
import io.stackweave.internal.arch.SignalInfo;
import io.stackweave.internal.arch.UnwindRule;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.ModuleTable;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.target.UnwindTables;
import io.stackweave.internal.walker.Cursor.Arrival;
import io.stackweave.internal.walker.stack.Gap;
import io.stackweave.internal.walker.stack.Place;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Steps over a frame of a native module: by a cached rule, else by libunwind, else by running
 * ahead.
 */
final class NativeFrames {
  /** How far code without tables is followed. */
  private static final int UNTABLED_REACH = 64 * 1024;

  private static final int ARGUMENTS_REACH = 64;
  private static final int CALL_ALIGNMENT = 16;
  private static final long NOT_TRIED = -2;

  private final Cursor cursor;
  private final ModuleTable modules;
  private final TableUnwinder tables;
  private final CodePatterns patterns;
  private final Emulator emulator;
  private final LongPredicate isReturnAddress;
  private final KernelLayout kernel;
  private final LeafCallers leafCallers;
  private final SiteTable<Site> sites;
  private long tablesReadAt;

  private static final class Site {
    final ModuleTable.Entry module;
    final Place place;
    final TableUnwinder.Entry entry;
    final boolean signalReturn;
    final @Nullable UnwindRule rule;
    long framePointerOffset = NOT_TRIED;
    boolean nearReturn;

    Site(ModuleTable.Entry module, Place place, TableUnwinder.Entry entry, boolean signalReturn) {
      this.module = module;
      this.place = place;
      this.entry = entry;
      this.signalReturn = signalReturn;
      rule = signalReturn ? null : entry.rule();
    }
  }

  NativeFrames(
      Cursor cursor,
      Memory memory,
      UnwindTables unwindTables,
      Architecture architecture,
      ModuleTable modules,
      Emulator emulator,
      LongPredicate isReturnAddress,
      int siteLimit) {
    this.cursor = cursor;
    this.modules = modules;
    this.emulator = emulator;
    this.isReturnAddress = isReturnAddress;
    tables = new TableUnwinder(unwindTables, architecture);
    patterns = architecture.patterns(memory);
    kernel = architecture.kernel();
    leafCallers =
        new LeafCallers(cursor, modules, tables, patterns, isReturnAddress, siteLimit / 16);
    sites = new SiteTable<>(siteLimit);
  }

  void clear() {
    sites.clear();
    leafCallers.clear();
  }

  /** Whether an address is known as one that a call returns to. */
  boolean knowsReturnAddress(long pc) {
    Site site = sites.get(pc, Arrival.FROM_LEAF);
    return site != null && site.module.wasThere(cursor.libraryStamp);
  }

  @Nullable Gap step() {
    Site site = sites.get(cursor.registers.pc(), cursor.arrival);
    if (site == null || !site.module.wasThere(cursor.libraryStamp)) {
      return stepFromNewSite(site);
    }
    return step(site);
  }

  private @Nullable Gap step(Site site) {
    Registers registers = cursor.registers;
    cursor.walk.add(site.place, registers);
    UnwindRule rule = site.rule;
    if (rule == null) {
      return stepWithoutRule(site);
    }
    if (!registers.has(rule.base()) && rule.base() == cursor.layout.fp()) {
      recoverFramePointer(site, rule);
    }
    if (!rule.isKnownIn(registers)) {
      return cursor.arrival == Arrival.INTERRUPTED && registers.has(rule.base())
          ? stepSleepingLeaf(site, rule)
          : Gap.REGISTER_NOT_KNOWN;
    }
    if (cursor.arrival == Arrival.INTERRUPTED
        && !cursor.sample.blocked()
        && leavesEpilogue(site, rule)) {
      cursor.arrival = Arrival.FROM_LEAF;
      return null;
    }
    return cursor.follow(rule, Arrival.FROM_LEAF);
  }

  /** Steps over both the leaf and its caller, whose pc may not be known exactly. */
  private @Nullable Gap stepSleepingLeaf(Site site, UnwindRule rule) {
    Registers registers = cursor.registers;
    forgetChangedTables(site.module);
    LeafCallers.Caller caller =
        leafCallers.find(
            site.module, site.entry.functionStart(), registers.get(rule.base()) + rule.offset());
    if (caller == null) {
      return Gap.REGISTER_NOT_KNOWN;
    }
    registers.set(cursor.layout.link(), caller.pc());
    if (!rule.apply(registers, cursor.sample)) {
      return Gap.REGISTER_NOT_KNOWN;
    }
    cursor.walk.doubt();
    cursor.walk.add(caller.place(), registers);
    return cursor.follow(caller.rule(), Arrival.FROM_LEAF);
  }

  /**
   * Old compilers' tables do not describe epilogues, so there the instructions have the last word.
   */
  private boolean leavesEpilogue(Site site, UnwindRule rule) {
    Registers registers = cursor.registers;
    if (!site.nearReturn && isReturnAddress.test(rule.returnAddress(registers, cursor.sample))) {
      return false;
    }
    boolean left =
        emulator.unwind(
            registers,
            cursor.sample,
            new Span(site.entry.functionStart(), site.entry.functionEnd(), isReturnAddress));
    if (left) {
      cursor.walk.doubt();
    }
    return left;
  }

  private @Nullable Gap stepFromNewSite(@Nullable Site stale) {
    long pc = cursor.registers.pc();
    ModuleTable.Entry module = modules.find(pc, cursor.libraryStamp);
    if (module == null && cursor.badPc && cursor.arrival == Arrival.INTERRUPTED) {
      return stepFromBadAddress();
    }
    if (module == null || !module.wasThere(cursor.libraryStamp)) {
      cursor.newCodeCount++;
      return module == null && modules.isAt(cursor.libraryStamp)
          ? Gap.UNKNOWN_CODE
          : Gap.CODE_UNLOADED;
    }
    if (stale != null && stale.module.equals(module)) {
      return step(stale);
    }
    try {
      Site site = read(module, pc);
      if (!module.isStillThere()) {
        return Gap.CODE_UNLOADED;
      }
      if (site == null) {
        return Gap.CALLER_NOT_PROVED;
      }
      sites.put(cursor.registers.pc(), cursor.arrival, site);
      return step(site);
    } catch (Unreadable unmapped) {
      return Gap.CODE_UNLOADED;
    }
  }

  /**
   * A call through a null or wild pointer has run nothing yet, so its return address is where the
   * call put it. A return to such an address leaves sp aligned otherwise, or the link register bad.
   */
  private @Nullable Gap stepFromBadAddress() {
    Registers registers = cursor.registers;
    UnwindRule rule = UnwindRule.onEntry(cursor.layout);
    if ((registers.sp() + rule.offset()) % CALL_ALIGNMENT != 0
        || !isReturnAddress.test(rule.returnAddress(registers, cursor.sample))) {
      return Gap.BAD_ADDRESS;
    }
    cursor.walk.addGap(Gap.BAD_ADDRESS);
    cursor.walk.doubt();
    return cursor.follow(rule, Arrival.FROM_LEAF);
  }

  /** Returns null if the pc should follow a call, and does not. */
  private @Nullable Site read(ModuleTable.Entry module, long pc) {
    boolean interrupted = cursor.arrival == Arrival.INTERRUPTED;
    boolean afterCall = !interrupted && patterns.followsCall(pc);
    if (!interrupted && !afterCall && !patterns.isSignalReturn(pc)) {
      return null;
    }
    long inside = afterCall ? pc - 1 : pc;
    forgetChangedTables(module);
    TableUnwinder.Entry entry =
        tables.describe(module.image().unwindHeader(), inside, cursor.sample);
    boolean signalReturn =
        interrupted ? entry.rule() == null && patterns.isInSignalReturn(pc) : !afterCall;
    Site site =
        new Site(
            module,
            Place.inModule(module.module(), inside, entry.functionStart()),
            entry,
            signalReturn);
    site.nearReturn = interrupted && !cursor.sample.blocked() && patterns.isNearReturn(pc);
    return site;
  }

  private void forgetChangedTables(ModuleTable.Entry module) {
    long loads = module.isEarly() ? tablesReadAt : modules.refresh();
    if (loads != tablesReadAt) {
      tables.forget();
      tablesReadAt = loads;
    }
  }

  private @Nullable Gap stepWithoutRule(Site site) {
    Registers registers = cursor.registers;
    long pc = registers.pc();
    if (site.signalReturn) {
      return leaveSignalFrame();
    }
    UnwindTables.Result result = site.entry.result();
    if (result == UnwindTables.Result.STEPPED) {
      forgetChangedTables(site.module);
      if (!site.module.isStillThere()) {
        return Gap.CODE_UNLOADED;
      }
      long inside = cursor.arrival == Arrival.INTERRUPTED ? pc : pc - 1;
      result = tables.step(site.module.image().unwindHeader(), inside, registers, cursor.sample);
    }
    cursor.arrival = Arrival.FROM_LEAF;
    cursor.atRoot = result == UnwindTables.Result.ROOT;
    if (result == UnwindTables.Result.NO_ENTRY) {
      cursor.walk.doubt();
      return emulator.unwind(
              registers,
              cursor.sample,
              new Span(pc - UNTABLED_REACH, pc + UNTABLED_REACH, isReturnAddress))
          ? null
          : Gap.NO_UNWIND_TABLE;
    }
    return result == UnwindTables.Result.FAILED ? cursor.outOfStack() : null;
  }

  private @Nullable Gap leaveSignalFrame() {
    Registers registers = cursor.registers;
    SignalInfo signal =
        SignalInfo.read(cursor.sample::word, registers.sp() + kernel.signalInfoAt());
    cursor.arrival = Arrival.INTERRUPTED;
    if (!kernel.leaveSignalFrame(registers, cursor.sample)) {
      return cursor.outOfStack();
    }
    cursor.badPc = signal.isFetchAt(registers.pc());
    return null;
  }

  /**
   * The kernel tells only sp and pc of a sleeping thread. Most functions keep fp a fixed distance
   * above sp.
   */
  private void recoverFramePointer(Site site, UnwindRule rule) {
    Registers registers = cursor.registers;
    if (site.framePointerOffset == NOT_TRIED) {
      long start = site.entry.functionStart();
      site.framePointerOffset =
          emulator.framePointerOffset(
              start,
              registers.pc(),
              cursor.sample,
              new Span(start, site.entry.functionEnd() + 1, address -> false));
    }
    long offset =
        site.framePointerOffset >= 0 ? site.framePointerOffset : searchArguments(site, rule);
    if (offset >= 0) {
      registers.setFp(registers.sp() + offset);
    }
  }

  /**
   * libffi's trampoline has only its callee's arguments between sp and fp. Their end is where the
   * rule finds a return address from a call of this very function. Returns -1 if there is none so
   * near.
   */
  private long searchArguments(Site site, UnwindRule rule) {
    for (long offset = 0; offset <= ARGUMENTS_REACH; offset += 8) {
      long address =
          cursor.layout.codeAddress(
              cursor.sample.word(
                  cursor.registers.sp() + offset + rule.offset() + rule.returnSlot()));
      // Asking first whose code a stray word is would read the maps after every dlopen.
      if (followsCallTo(address, site.entry.functionStart()) && isReturnAddress.test(address)) {
        cursor.walk.doubt();
        return offset;
      }
    }
    return -1;
  }

  private boolean followsCallTo(long address, long function) {
    try {
      return patterns.calleeBefore(address) == function;
    } catch (Unreadable notMapped) {
      return false;
    }
  }

  private record Span(long start, long end, LongPredicate returnAddresses) implements Guide {
    @Override
    public boolean contains(long pc) {
      return pc >= start && pc < end;
    }

    @Override
    public boolean leavesByRegister() {
      return false;
    }

    @Override
    public boolean isReturnAddress(long address) {
      return returnAddresses.test(address);
    }
  }
}
