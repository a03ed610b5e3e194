package io.stackweave.internal.symbols.nativecode;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Mapping;
import io.stackweave.internal.definitions.Region;
import io.stackweave.internal.definitions.SourceCodeLocation;
import io.stackweave.internal.symbols.demangle.Demangler;
import io.stackweave.internal.symbols.dwarf.DebugInfo.Call;
import io.stackweave.internal.target.LoadedModule;
import java.util.ArrayList;
import java.util.List;

/** Joins what the symbol table and DWARF say about an address into frames. */
final class FrameNamer {
  private static final Call UNKNOWN = new Call("", "", "", 0);

  private final Demangler demangler;

  /** Addresses come in order, so most share the function, and its demangling, with the last. */
  private volatile Region lastPhysical = Region.named("");

  FrameNamer(Demangler demangler) {
    this.demangler = demangler;
  }

  List<Frame> frames(
      Mapping mapping, List<String> symbols, List<Call> calls, long address, long linkedStart) {
    Call outermost = calls.isEmpty() ? UNKNOWN : calls.get(calls.size() - 1);

    // The symbol comes before DWARF's name, so a stack reads the same without the debug file.
    String symbol = symbols.isEmpty() ? symbolOf(outermost) : symbols.get(0);
    Region physical = lastPhysical;
    if (!symbol.equals(physical.canonicalName()) || !mapping.equals(physical.mapping())) {
      physical = region(symbol, mapping, linkedStart);
      lastPhysical = physical;
    }
    List<Frame> frames = new ArrayList<>();
    for (Call call : calls.subList(0, Math.max(0, calls.size() - 1))) {
      // A function that the compiler split is inlined into itself, under its internal name.
      boolean alias = symbols.contains(call.linkageName()) || symbols.contains(symbolOf(call));
      frames.add(
          frame(
              alias ? physical : region(symbolOf(call), mapping, linkedStart),
              call,
              true,
              address));
    }
    frames.add(frame(physical, outermost, false, address));
    return List.copyOf(frames);
  }

  /** A frame for which nothing is read. */
  List<Frame> plain(LoadedModule module, long address, long functionStart) {
    String path = module.path();
    Mapping mapping =
        new Mapping(
            path.substring(path.lastIndexOf('/') + 1),
            path,
            module.buildId(),
            "",
            module.codeStart(),
            module.codeLimit(),
            module.codeFileOffset());
    long linkedStart = (functionStart == 0 ? address : functionStart) - module.bias();
    return List.of(frame(region("", mapping, linkedStart), UNKNOWN, false, address));
  }

  /** In C a linkage name is only an assembler label, such as glibc's {@code __GI_} ones. */
  private static String symbolOf(Call call) {
    return Demangler.isMangled(call.linkageName()) || call.plainName().isEmpty()
        ? call.linkageName()
        : call.plainName();
  }

  private Region region(String symbol, Mapping mapping, long linkedStart) {
    if (symbol.isEmpty()) {
      String name = mapping.name() + "+0x" + Long.toHexString(linkedStart);
      return new Region(name, name, mapping);
    }
    return new Region(demangler.name(symbol), symbol, mapping);
  }

  private static Frame frame(Region region, Call call, boolean inlined, long address) {
    SourceCodeLocation source =
        call.file().isEmpty()
            ? SourceCodeLocation.UNKNOWN
            : new SourceCodeLocation(call.file(), call.line());
    return new Frame(region, source, FrameKind.NATIVE, inlined, -1, 0, address);
  }
}
