package io.stackweave.internal.walker;

import io.stackweave.internal.arch.CodePatterns;
import io.stackweave.internal.arch.UnwindRule;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.code.Nmethod;
import io.stackweave.internal.hotspot.tables.Blob;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.walker.Cursor.Arrival;
import io.stackweave.internal.walker.stack.Gap;
import io.stackweave.internal.walker.stack.Place;
import io.stackweave.walker.PhysicalFrame;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds and caches what is at a pc in the code cache, outside the interpreter. */
final class CodeSites {
  private static final Place CALL_STUB = Place.stub("static call stub");

  private final Cursor cursor;
  private final HotSpot vm;
  private final CodePatterns patterns;
  private final SiteTable<CodeSite> sites;
  private Gap refusal = Gap.CALLER_NOT_PROVED;

  CodeSites(Cursor cursor, HotSpot vm, int siteLimit) {
    this.cursor = cursor;
    this.vm = vm;
    patterns = vm.facts().architecture().patterns(vm.memory());
    sites = new SiteTable<>(siteLimit);
  }

  void clear() {
    sites.clear();
  }

  /** Why {@link #atCursor} last gave nothing. */
  Gap refusal() {
    return refusal;
  }

  /**
   * The site that the cursor's pc was in when the sample was taken; null if that cannot be proved.
   */
  @Nullable CodeSite atCursor() {
    CodeSite site = sites.get(cursor.registers.pc(), cursor.arrival);
    return site != null && site.stamp == cursor.codeStamp ? site : renew(site);
  }

  /** The site of a return address from Java code, if nothing has to be read for it. */
  @Nullable CodeSite knownCaller(long pc) {
    CodeSite site = sites.get(pc, Arrival.FROM_JAVA);
    return site != null && site.stamp == cursor.codeStamp ? site : null;
  }

  boolean isReturnAddress(long pc) {
    if (knownCaller(pc) != null) {
      return true;
    }
    Blob blob = vm.codeCache().find(pc);
    return blob != null
        && (patterns.followsCall(pc)
            || (blob.isNmethod() && vm.nmethods().open(blob).isDeoptHandler(pc)));
  }

  /** Whether the code at a pc records its frame in the anchor when it calls out. */
  boolean setsAnchor(long pc) {
    CodeSite site = sites.get(pc, Arrival.ANCHORED);
    Blob blob =
        site != null && site.stamp == cursor.codeStamp ? site.blob : vm.codeCache().find(pc);
    return blob == null || blob.frameBytes() > 0;
  }

  private @Nullable CodeSite renew(@Nullable CodeSite stale) {
    CodeSite site;
    try {
      site =
          stale != null
                  && stale.nmethod != null
                  && vm.nmethods().wasThere(stale.nmethod, cursor.sample)
              ? stale
              : read(cursor.registers.pc());
    } catch (Unreadable freedOrNotCode) {
      site = null;
    }
    if (site == null) {
      boolean unchanged =
          vm.stamps().now(SampleRecord.CODE) == cursor.sample.stamp(SampleRecord.CODE)
              && vm.stamps().noClassFreedSince(cursor.sample);
      refusal = unchanged ? Gap.CALLER_NOT_PROVED : Gap.CODE_UNLOADED;
      return null;
    }
    site.stamp = cursor.codeStamp;
    sites.put(cursor.registers.pc(), cursor.arrival, site);
    return site;
  }

  private @Nullable CodeSite read(long pc) {
    Blob blob = vm.codeCache().find(pc);
    if (blob == null) {
      return null;
    }
    CodeSite site = blob.isNmethod() ? readCompiled(blob, pc) : readStub(blob, pc);
    boolean afterCall = cursor.arrival == Arrival.FROM_JAVA || cursor.arrival == Arrival.FROM_LEAF;
    if (afterCall && !site.deoptHandler && !patterns.followsCall(pc)) {
      return null;
    }
    if (blob.frameBytes() > 0
        && (cursor.arrival == Arrival.ANCHORED
            || (cursor.arrival == Arrival.FROM_JAVA && blob.isNmethod()))) {
      site.rule = UnwindRule.ofFrame(cursor.layout, blob.frameBytes());
    }
    if (cursor.arrival == Arrival.FROM_JAVA && blob.isNmethod() && !site.deoptHandler) {
      site.callerFrameBytes = blob.frameBytes();
    }
    boolean proved =
        site.nmethod != null
            ? vm.nmethods().prove(site.nmethod, cursor.sample)
            : vm.stubs().prove(blob, cursor.sample, vm.stamps());
    return proved ? site : null;
  }

  private CodeSite readCompiled(Blob blob, long pc) {
    Nmethod nmethod = vm.nmethods().open(blob);
    cursor.newCodeCount += nmethod.isFirstSeenIn(cursor.sample) ? 1 : 0;
    boolean interrupted = cursor.arrival == Arrival.INTERRUPTED;
    boolean deoptHandler = !interrupted && nmethod.isDeoptHandler(pc);
    // A description covers the instructions up to its pc, so the one that is about to run belongs
    // to the next.
    long described = interrupted ? pc + 1 : pc;
    boolean exact = cursor.arrival == Arrival.FROM_JAVA || cursor.arrival == Arrival.ANCHORED;
    List<Frame> frames =
        deoptHandler
                || (interrupted && nmethod.isInPrologue(pc))
                || (!exact && vm.nmethods().isMisdescribed(nmethod, described, cursor.sample))
            ? vm.nmethods().outermost(nmethod, cursor.sample)
            : vm.nmethods().frames(nmethod, described, cursor.sample);
    Place method = Place.of(PhysicalFrame.Kind.COMPILED, frames);
    boolean inStubs = interrupted && nmethod.isInStubs(pc);
    CodeSite site = new CodeSite(blob, nmethod, inStubs ? CALL_STUB : method);
    site.inOwnFrame = inStubs ? method : null;
    site.deoptHandler = deoptHandler;
    return site;
  }

  private CodeSite readStub(Blob blob, long pc) {
    String name = vm.stubs().name(pc, blob);
    CodeSite site = new CodeSite(blob, null, Place.stub(name));
    if (blob.interruptsMethods()) {
      site.callerArrival = Arrival.ANCHORED;
    } else if (!blob.leadsToJava() && !name.contains("exception")) {
      site.callerArrival = Arrival.FROM_LEAF;
    }
    return site;
  }
}
