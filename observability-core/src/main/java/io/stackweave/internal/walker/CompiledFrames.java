package io.stackweave.internal.walker;

import io.stackweave.internal.arch.Emulator;
import io.stackweave.internal.arch.FrameLayout;
import io.stackweave.internal.arch.Guide;
import io.stackweave.internal.arch.Registers;
import io.stackweave.internal.arch.UnwindRule;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.hotspot.code.CodeCache;
import io.stackweave.internal.hotspot.code.Nmethod;
import io.stackweave.internal.hotspot.code.Stubs;
import io.stackweave.internal.hotspot.tables.Blob;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.walker.Cursor.Arrival;
import io.stackweave.internal.walker.stack.Gap;
import io.stackweave.internal.walker.stack.Place;
import io.stackweave.internal.walker.stack.Walk;
import io.stackweave.walker.PhysicalFrame;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Steps over the frame of a compiled method or a stub. */
final class CompiledFrames {
  private final Cursor cursor;
  private final CodeCache codeCache;
  private final CodeSites sites;
  private final Emulator emulator;
  private final LongPredicate isReturnAddress;

  CompiledFrames(
      Cursor cursor,
      CodeCache codeCache,
      CodeSites sites,
      Emulator emulator,
      LongPredicate isReturnAddress) {
    this.cursor = cursor;
    this.codeCache = codeCache;
    this.sites = sites;
    this.emulator = emulator;
    this.isReturnAddress = isReturnAddress;
  }

  @Nullable Gap step() {
    CodeSite site = sites.atCursor();
    if (site == null) {
      return sites.refusal();
    }
    if (site.deoptHandler) {
      return stepDeoptimized(site);
    }
    if (cursor.walk.size() == 0 && site.nmethod != null) {
      cursor.walk.leafCompileId = site.nmethod.compileId();
    }
    UnwindRule rule = site.rule;
    if (rule == null) {
      return runAhead(site);
    }
    cursor.walk.add(site.place, cursor.registers);
    if (site.doubtful) {
      cursor.walk.doubt();
    }
    Gap gap = cursor.follow(rule, site.callerArrival);
    if (gap == null && site.callerFrameBytes > 0 && cursor.anchorSp == 0) {
      stepOverKnownCallers();
    }
    return gap;
  }

  /** Most frames are of this one kind, so they have a loop that does nothing else. */
  private void stepOverKnownCallers() {
    SampleRecord stack = cursor.sample;
    Walk walk = cursor.walk;
    long pc = cursor.registers.pc();
    long sp = cursor.registers.sp();
    long fp = cursor.registers.fp();
    for (CodeSite site; (site = sites.knownCaller(pc)) != null && !walk.isFull(); ) {
      long callerSp = sp + site.callerFrameBytes;
      if (callerSp == sp || !stack.holds(callerSp - 8)) {
        break;
      }
      walk.add(site.place, pc, sp, fp);
      pc = cursor.layout.codeAddress(stack.word(callerSp - 8));
      fp = stack.word(callerSp - FrameLayout.CALLER_SP);
      sp = callerSp;
    }
    cursor.registers.moveTo(pc, sp, fp);
  }

  private @Nullable Gap stepDeoptimized(CodeSite handler) {
    Registers registers = cursor.registers;
    long original =
        cursor.layout.codeAddress(
            cursor.sample.word(
                registers.sp() + Objects.requireNonNull(handler.nmethod).originalPcOffset()));
    if (!handler.blob.contains(original)) {
      return Gap.DEOPTIMIZING;
    }
    registers.setPc(original);
    cursor.arrival = Arrival.ANCHORED;
    CodeSite site = sites.atCursor();
    if (site == null || site.rule == null) {
      return sites.refusal();
    }
    cursor.walk.add(Place.of(PhysicalFrame.Kind.DEOPTIMIZED, site.place.frames()), registers);
    return cursor.follow(site.rule, Arrival.FROM_JAVA);
  }

  private @Nullable Gap runAhead(CodeSite site) {
    Registers registers = cursor.registers;
    long pc = registers.pc();
    long sp = registers.sp();
    long fp = registers.fp();
    if (site.blob.rewritesFrames() || Stubs.movesFrames(site.place.frames().get(0).name())) {
      cursor.walk.add(site.place, registers);
      return site.blob.rewritesFrames() ? Gap.DEOPTIMIZING : Gap.FROZEN_FRAMES;
    }
    boolean found = emulator.unwind(registers, cursor.sample, new Routine(site, pc));
    if (found && site.nmethod != null && registers.sp() - sp < site.blob.frameBytes()) {
      site.place = withoutInlining(site.place);
    } else if (found && site.inOwnFrame != null) {
      site.place = site.inOwnFrame;
    }
    cursor.walk.add(site.place, pc, sp, fp);
    cursor.walk.doubt();
    if (!found) {
      // A loop with no way out, or one through a switch, runs in a whole frame.
      boolean inBody =
          site.nmethod != null
              && !site.nmethod.isInPrologue(pc)
              && !site.nmethod.isInStubs(pc)
              && site.blob.frameBytes() > 0;
      return inBody
          ? cursor.follow(
              UnwindRule.ofFrame(cursor.layout, site.blob.frameBytes()), Arrival.FROM_JAVA)
          : Gap.CALLER_NOT_PROVED;
    }
    cursor.arrival = emulator.reachedHandler() ? Arrival.INTERRUPTED : site.callerArrival;
    if (site.blob.isAdapter() && emulator.jumpedByRegister()) {
      // The interpreter is told the sp of a compiled caller, whose arguments have been copied below
      // it.
      Blob caller = codeCache.find(registers.pc());
      if (caller != null && caller.isNmethod()) {
        registers.setSp(emulator.valueOnLeaving(cursor.frames.senderSpRegister()));
      }
    } else {
      site.rule = emulator.rule();
      site.doubtful = true;
    }
    return null;
  }

  /** No inlined method runs while the frame is built or taken down. */
  private static Place withoutInlining(Place place) {
    List<Frame> frames = place.frames();
    return frames.size() == 1
        ? place
        : Place.of(place.kind(), List.of(frames.get(frames.size() - 1)));
  }

  private final class Routine implements Guide {
    private final CodeSite site;
    private final @Nullable Nmethod nmethod;
    private final boolean fromPrologue;

    Routine(CodeSite site, long pc) {
      this.site = site;
      nmethod = site.nmethod;
      fromPrologue = nmethod != null && nmethod.isInPrologue(pc);
    }

    @Override
    public boolean contains(long pc) {
      return site.blob.contains(pc);
    }

    @Override
    public int frameBytesAt(long pc) {
      return fromPrologue && pc == site.blob.frameComplete() ? site.blob.frameBytes() : 0;
    }

    @Override
    public int frameBytesOnCall(long target) {
      Blob callee = nmethod == null ? null : codeCache.find(target);
      return callee != null && callee.leadsToJava() ? site.blob.frameBytes() : 0;
    }

    @Override
    public int frameBytesOnJump(long target) {
      Blob callee = nmethod == null ? null : codeCache.find(target);
      return callee != null && callee.isEnteredWithFrame() ? site.blob.frameBytes() : 0;
    }

    @Override
    public boolean leavesByRegister() {
      // Taken for a way out, a routine's switch would find the caller's pc in a link register.
      return site.blob.holdsRoutines()
          ? dispatchesExceptions()
          : nmethod == null || site.blob.frameBytes() == 0;
    }

    @Override
    public boolean dispatchesExceptions() {
      String name =
          nmethod != null ? "" : site.place.frames().get(0).name().toLowerCase(Locale.ROOT);
      return name.contains("exception") || name.contains("rethrow");
    }

    @Override
    public boolean isHandler(long address) {
      Blob blob = codeCache.contains(address) ? codeCache.find(address) : null;
      return blob != null && blob.isNmethod() && blob.contains(address);
    }

    @Override
    public boolean isReturnAddress(long address) {
      return site.blob.interruptsMethods()
          ? codeCache.contains(address)
          : isReturnAddress.test(address);
    }
  }
}
