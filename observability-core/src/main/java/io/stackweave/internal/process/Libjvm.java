package io.stackweave.internal.process;

import io.stackweave.internal.hotspot.tables.Statics;
import io.stackweave.internal.hotspot.tables.VitalStatics;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.symbols.elf.ElfImage;
import io.stackweave.internal.symbols.elf.SymbolSearch;
import io.stackweave.internal.target.CodeMapping;
import io.stackweave.internal.target.LoadedModule;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The VM's own library in a process, and the addresses in it that lead to the VM's tables. */
public record Libjvm(CodeMapping mapping) {
  public static Optional<Libjvm> among(List<CodeMapping> mappings) {
    return mappings.stream()
        .filter(mapping -> mapping.path().endsWith("/libjvm.so"))
        .findFirst()
        .map(Libjvm::new);
  }

  /**
   * Throws {@link Unreadable} or {@link BadFileException} if its pages are not there.
   *
   * @param file counts only if it is the one that runs, and not an upgrade
   */
  public Map<String, Long> symbols(Memory memory, Path file) {
    LoadedModule module = mapping.load(memory);
    Map<String, Long> symbols = new HashMap<>();
    ElfImage image = new ElfImage(module);
    image
        .exports(Set.copyOf(VmStructs.EXPORTS))
        .forEach((name, address) -> symbols.put(name, module.bias() + address));
    Set<String> statics = new HashSet<>(Statics.NAMES);
    statics.addAll(VitalStatics.NAMES);
    SymbolSearch.find(file, image::startsLike, statics)
        .forEach((name, address) -> symbols.putIfAbsent(name, module.bias() + address));
    return symbols;
  }
}
