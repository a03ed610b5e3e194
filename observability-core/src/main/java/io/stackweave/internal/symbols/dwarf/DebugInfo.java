package io.stackweave.internal.symbols.dwarf;

import io.stackweave.internal.symbols.bytes.Allowance;
import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.symbols.bytes.Bytes;
import io.stackweave.internal.symbols.bytes.PartCache;
import io.stackweave.internal.symbols.bytes.Scratch;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One file's DWARF, for one thread at a time. A unit is parsed when an address first hits it. */
public final class DebugInfo {
  private static final int DEEPEST_INLINING = 512;

  /**
   * A function that is running at an address. What the file does not say is empty, or 0.
   *
   * @param linkageName the mangled name
   * @param plainName as in the source, with no namespace
   */
  public record Call(String linkageName, String plainName, String file, int line) {}

  private record ParsedUnit(Scopes scopes, LineTable lines) implements PartCache.Part {
    @Override
    public long heapBytes() {
      return 256 + scopes.heapBytes() + lines.heapBytes();
    }

    ParsedUnit copy() {
      return new ParsedUnit(scopes.copy(), lines.copy());
    }
  }

  /** Where units are parsed. The last one stays, since addresses come in order. */
  private static final class Workbench {
    final Scratch scratch = new Scratch();
    @Nullable ParsedUnit unit;
    long offset;
  }

  private record Names(String linkage, String plain) implements PartCache.Part {
    @Override
    public long heapBytes() {
      return 128L + linkage.length() + plain.length();
    }
  }

  private final DebugSections sections;
  private final DebugSections supplement;
  private final UnitIndex index;
  private final UnitIndex supplementIndex;
  private final PartCache parts;
  private final long unitsOwner;
  private final long namesOwner;

  /** Weak, since it is large and no allowance pays for it. */
  private WeakReference<Workbench> lastBench = new WeakReference<>(null);

  /**
   * Verifies compressed sections and reads the index of addresses, which can take seconds.
   *
   * @param supplement the file into which dwz moved what several files shared
   * @param heap pays for what this object keeps outside the cache
   */
  public DebugInfo(
      DebugSections sections, DebugSections supplement, PartCache parts, Allowance heap) {
    this.sections = sections;
    this.supplement = supplement;
    this.parts = parts;
    index = new UnitIndex(sections, heap, parts.capacity());
    supplementIndex = new UnitIndex(supplement, heap, parts.capacity());
    // After the indexes, since checkpoints make do with the heap that is left.
    sections.prepare();
    supplement.prepare();
    unitsOwner = parts.newOwner();
    namesOwner = parts.newOwner();
  }

  /**
   * The calls at a link-time address, innermost first, or none.
   *
   * @param thorough whether to visit every unit, once, if the index does not list the address
   */
  public List<Call> callsAt(long address, boolean thorough) {
    long offset = index.unitAt(address);
    if (offset == UnitIndex.NONE && thorough) {
      index.scan();
      offset = index.unitAt(address);
    }
    if (offset == UnitIndex.NONE) {
      return List.of();
    }
    ParsedUnit unit = parsedUnit(offset);
    Scopes scopes = unit.scopes();
    long position = unit.lines().positionAt(address);
    int scope = scopes.innermostAt(address);
    if (scope == Scopes.NONE) {
      return List.of(call(new Names("", ""), unit, position));
    }
    List<Call> calls = new ArrayList<>();
    for (; scope != Scopes.NONE; scope = scopes.caller(scope)) {
      if (calls.size() == DEEPEST_INLINING) {
        throw new BadFileException("damaged: calls are inlined more than 512 deep");
      }
      calls.add(call(names(scopes.linkageName(scope), scopes.plainName(scope)), unit, position));
      position = scopes.callSite(scope);
    }
    return calls;
  }

  /** Whether a thorough lookup of this address would have to visit every unit. */
  public boolean needsScan(long address) {
    return !index.isScanned() && index.unitAt(address) == UnitIndex.NONE;
  }

  /** The result is valid until the next call. */
  private ParsedUnit parsedUnit(long offset) {
    ParsedUnit cached = parts.find(unitsOwner, offset, ParsedUnit.class);
    if (cached != null) {
      return cached;
    }
    Workbench bench = lastBench.get();
    if (bench == null) {
      bench = new Workbench();
      lastBench = new WeakReference<>(bench);
    }
    if (bench.unit != null && bench.offset == offset) {
      return bench.unit;
    }
    // A damaged unit must not leave half of itself under the last one's offset.
    bench.unit = null;
    Allowance heap = new Allowance(parts.capacity());
    bench.scratch.begin(heap);
    Unit unit = new Unit(sections, false, offset, heap);
    ParsedUnit parsed =
        new ParsedUnit(new Scopes(unit, bench.scratch), new LineTable(unit, bench.scratch));
    bench.unit = parsed;
    bench.offset = offset;
    parts.offer(unitsOwner, offset, parsed.heapBytes(), parsed::copy);
    return parsed;
  }

  private Call call(Names names, ParsedUnit unit, long position) {
    String file = unit.lines().file(position, this::string);
    return new Call(names.linkage(), names.plain(), file, LineTable.line(position));
  }

  private Names names(long linkage, long plain) {
    if (!Place.isEntry(linkage)) {
      return new Names(string(linkage), string(plain));
    }
    Names found = parts.get(namesOwner, linkage, Names.class, () -> namesInOtherUnit(linkage));
    return plain == Place.NONE ? found : new Names(found.linkage(), string(plain));
  }

  private Names namesInOtherUnit(long origin) {
    long pointer = origin;
    long plain = Place.NONE;
    Entry entry = new Entry();
    @Nullable Unit unit = null;
    for (int hop = 0; hop < Scopes.MOST_ORIGINS && Place.isEntry(pointer); hop++) {
      long offset = Place.offset(pointer);
      if (unit == null || !unit.contains(pointer)) {
        boolean shared = Place.of(pointer) == Place.SUPPLEMENT_ENTRY;
        long start = (shared ? supplementIndex : index).unitHolding(offset);
        unit =
            new Unit(
                shared ? supplement : sections, shared, start, new Allowance(parts.capacity()));
      }
      unit.seek(offset);
      unit.read(entry);
      pointer = Scopes.linkageOrOrigin(unit, entry);
      plain = plain == Place.NONE ? unit.pointer(entry, Attribute.NAME) : plain;
    }
    return new Names(string(pointer), string(plain));
  }

  private String string(long pointer) {
    Bytes section =
        switch (Place.of(pointer)) {
          case STR -> sections.str();
          case LINE_STR -> sections.lineStr();
          case STRING_IN_INFO -> sections.info();
          case STRING_IN_LINE -> sections.line();
          case SUPPLEMENT_STR -> supplement.str();
          case SUPPLEMENT_STRING_IN_INFO -> supplement.info();
          case NOWHERE, ENTRY, SUPPLEMENT_ENTRY -> null;
        };
    return section == null ? "" : section.at(Place.offset(pointer)).string();
  }
}
