package io.stackweave.internal.resident;

import static io.stackweave.internal.resident.space.ResidentWords.PAGE;

import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.outside.core.CoreFile;
import io.stackweave.internal.outside.core.CoreFile.Segment;
import io.stackweave.internal.resident.account.MemoryAccount;
import io.stackweave.internal.resident.owners.DirectBuffers;
import io.stackweave.internal.resident.owners.LoadedClasses;
import io.stackweave.internal.resident.owners.Owners;
import io.stackweave.internal.resident.space.AddressSpace;
import io.stackweave.internal.resident.space.Area;
import io.stackweave.internal.resident.space.Pages;
import io.stackweave.internal.resident.space.Range;
import io.stackweave.internal.target.CodeMapping;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A core file, which has zeros for a page that was never touched. So a page counts as resident if
 * it holds anything else, or is in a direct buffer.
 */
record CoreSubject(CoreFile core, HotSpot vm) implements Subject {
  private static final byte[] ZEROS = new byte[PAGE];

  @Override
  public MemoryAccount take() {
    LoadedClasses classes = new LoadedClasses(vm);
    List<Segment> segments = core.segments();
    Pages pages = new Pages(PAGE, firstPage -> new BitSet());
    segments.forEach(segment -> markWritten(segment, pages));
    DirectBuffers.forEach(vm, classes, pages::markResident);
    AddressSpace space = new AddressSpace(areas(segments, pages), pages, core.memory());
    space.note(
        "A core does not say which pages were resident. These are the pages in it that hold more"
            + " than zeros, so pre-touched memory and unchanged files are missing.");
    core.notes().forEach(space::note);
    Owners owners = Owners.claim(space, vm, classes);
    return owners.account(
        core.name(), core.pid(), core.ended().orElseThrow(), space, space.tally(), null);
  }

  private void markWritten(Segment segment, Pages pages) {
    byte[] page = new byte[PAGE];
    for (long at = segment.start(); at + PAGE <= segment.end(); at += PAGE) {
      if (core.memory().read(at, page, 0, PAGE) && !Arrays.equals(page, ZEROS)) {
        pages.markResident(new Range(at, at + PAGE));
      }
    }
  }

  private List<Area> areas(List<Segment> segments, Pages pages) {
    Set<String> libraries =
        CodeMapping.parse(core.maps()).stream().map(CodeMapping::path).collect(Collectors.toSet());
    Map<String, Long> views =
        segments.stream().collect(Collectors.groupingBy(CoreSubject::place, Collectors.counting()));
    List<Area> areas = new ArrayList<>();
    for (Segment segment : segments) {
      long bytes = pages.bytes(segment.start(), segment.end());
      areas.add(
          new Area(
              new Range(segment.start(), segment.end()),
              true,
              libraries.contains(segment.path()),
              segment.path(),
              bytes,
              segment.path().isEmpty() ? bytes : bytes / views.getOrDefault(place(segment), 1L)));
    }
    return areas;
  }

  private static String place(Segment segment) {
    return segment.fileOffset() + segment.path();
  }
}
