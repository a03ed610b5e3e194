package io.stackweave.internal.symbols.nativecode;

import io.stackweave.internal.definitions.FileHash;
import io.stackweave.internal.definitions.Mapping;
import io.stackweave.internal.symbols.bytes.PartCache;
import io.stackweave.internal.symbols.dwarf.DebugInfo;
import io.stackweave.internal.symbols.dwarf.DebugSections;
import io.stackweave.internal.symbols.elf.AddressRange;
import io.stackweave.internal.symbols.elf.ElfFile;
import io.stackweave.internal.symbols.elf.ElfImage;
import io.stackweave.internal.symbols.elf.SymbolTable;
import io.stackweave.internal.target.LoadedModule;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The best sources of names that one module has. A source that proves damaged is dropped. Any
 * thread may ask for the description and for calls; all else is for one thread at a time.
 */
final class ModuleSources implements AutoCloseable {
  private static final Pattern RANDOM_PART = Pattern.compile("\\d{5}|\\p{XDigit}{8}");

  private record Source<T>(String label, T reader) {}

  private final LoadedModule module;
  private final Resources resources;
  private final Mapping mapping;
  private final long headerBytes;
  private final CopyOnWriteArrayList<Source<SymbolTable>> tables = new CopyOnWriteArrayList<>();
  private volatile @Nullable Source<Lines> dwarf;
  private boolean closed;

  /** Lookups under way, for which the files must stay open. */
  int readers;

  /** Its size when the cache last weighed it. */
  long weighedAt;

  ModuleSources(
      LoadedModule module,
      Function<String, Path> locator,
      Resources resources,
      DebugFiles debugFiles,
      JarSearch jars,
      PartCache units,
      FileTime watchedSince) {
    this.module = module;
    this.resources = resources;
    String path = module.path();
    Originals originals = new Originals(module, resources, watchedSince);
    Optional<Located> onDisk = resources.attempt(path, () -> originals.at(locator.apply(path)));
    Optional<Located> inJar =
        path.startsWith("/") && (onDisk.isEmpty() || looksExtracted(path))
            ? resources.attempt(path, () -> originals.inJars(jars, onDisk))
            : Optional.empty();
    Optional<Located> original = onDisk.or(() -> inJar);
    Optional<Located> debugFile =
        original.filter(file -> file.elf().hasDebugInfo()).isPresent()
            ? Optional.empty()
            : resources.attempt(path, () -> separateDebugFile(debugFiles, original));
    List<Located> files = new ArrayList<>();
    original.ifPresent(files::add);
    debugFile.ifPresent(files::add);
    long bytes = FileHash.MOST_BYTES;
    for (Located file : files) {
      bytes += file.elf().heapBytes();
    }
    headerBytes = bytes;
    mapping =
        new Mapping(
            inJar.map(file -> fileName(file.where())).orElseGet(this::nameWithoutOriginal),
            path,
            module.buildId(),
            resources
                .attempt(
                    path, () -> original.map(file -> FileHash.ofEnds(file.elf().headTailLength())))
                .orElse(FileHash.NONE),
            module.codeStart(),
            module.codeLimit(),
            module.codeFileOffset());
    openTables(original, debugFile);
    for (Located file : files) {
      if (file.elf().hasDebugInfo()) {
        dwarf =
            resources
                .attempt(file.where(), () -> openDwarf(file, original, debugFiles, units))
                .orElse(null);
      }
    }
  }

  Mapping mapping() {
    return mapping;
  }

  /** The function's symbols at a link-time address, the most public first. */
  List<String> symbolsAt(AddressRange range, long functionStart) {
    for (Source<SymbolTable> table : tables) {
      try {
        List<String> names = table.reader().namesAt(range, functionStart);
        if (!names.isEmpty()) {
          return names;
        }
      } catch (RuntimeException e) {
        resources.report(table.label(), e);
        tables.remove(table);
      }
    }
    return List.of();
  }

  /**
   * The calls at a link-time address, or nothing if they would take longer than the caller has.
   * Visiting every unit is slow, so it is not done for code that has no symbol, such as the PLT.
   */
  Optional<List<DebugInfo.Call>> callsAt(long address, boolean hasSymbol, long patienceNanos) {
    Source<Lines> source = dwarf;
    if (source == null) {
      return Optional.of(List.of());
    }
    try {
      boolean complete = false;
      for (Source<SymbolTable> table : tables) {
        complete |= table.label().startsWith(".symtab");
      }
      return source.reader().callsAt(address, hasSymbol || !complete, patienceNanos);
    } catch (RuntimeException e) {
      resources.report(source.label(), e);
      dwarf = null;
      return Optional.of(List.of());
    }
  }

  boolean hasLines() {
    return dwarf != null;
  }

  /** Whether a file was overwritten in place, so that what is read from it now is another's. */
  boolean isStale() {
    return resources.anyFileWasModified();
  }

  long heapBytes() {
    return headerBytes + resources.heap.spent();
  }

  ModuleReport describe() {
    String source =
        Stream.<Source<?>>concat(Stream.ofNullable(dwarf), tables.stream())
            .map(Source::label)
            .findFirst()
            .orElse("none");
    return new ModuleReport(
        mapping.name(), mapping.path(), mapping.buildId(), source, resources.problem());
  }

  boolean isClosed() {
    return closed;
  }

  /** A lookup that is under way fails at its next read. */
  @Override
  public void close() {
    closed = true;
    resources.close();
  }

  private Optional<Located> separateDebugFile(DebugFiles debugFiles, Optional<Located> original) {
    return debugFiles
        .byBuildId(module.buildId(), resources)
        .or(() -> original.flatMap(file -> debugFiles.byDebugLink(module, file.elf(), resources)))
        .or(() -> debugFiles.byDebuginfod(module.buildId(), fileName(module.path()), resources));
  }

  private void openTables(Optional<Located> original, Optional<Located> debugFile) {
    if (debugFile.filter(file -> addTable(file, ".symtab")).isPresent()
        || original.filter(file -> addTable(file, ".symtab")).isPresent()) {
      return;
    }
    // MiniDebugInfo leaves out what .dynsym has.
    original.ifPresent(
        file ->
            addTable(
                label("MiniDebugInfo", file),
                () ->
                    file.elf()
                        .miniDebugInfo(resources.heap)
                        .flatMap(mini -> table(mini, ".symtab"))));
    if (original.filter(file -> addTable(file, ".dynsym")).isEmpty()) {
      addTable(".dynsym in memory", () -> new ElfImage(module).dynamicSymbols(resources.heap));
    }
  }

  private boolean addTable(Located file, String section) {
    return addTable(label(section, file), () -> table(file.elf(), section));
  }

  private boolean addTable(String label, Supplier<Optional<SymbolTable>> reader) {
    Optional<SymbolTable> table = resources.attempt(label, reader);
    table.ifPresent(found -> tables.add(new Source<>(label, found)));
    return table.isPresent();
  }

  private Optional<SymbolTable> table(ElfFile elf, String section) {
    return SymbolTable.of(elf, section, module.base() - module.bias(), resources.heap);
  }

  private Optional<Source<Lines>> openDwarf(
      Located file, Optional<Located> original, DebugFiles debugFiles, PartCache units) {
    DebugSections supplement =
        debugFiles
            .supplementOf(file, resources)
            .map(found -> sections(found, debugFiles))
            .orElse(DebugSections.NONE);
    DebugSections sections = sections(file, debugFiles);
    if (original.isPresent()
        && !original.get().equals(file)
        && DebugFiles.isIntact(file.elf(), original.get().elf())) {
      sections.vouchFor();
    }
    Lines lines = new Lines(sections, supplement, units, resources.heap);
    return Optional.of(new Source<>(label("DWARF", file), lines));
  }

  private DebugSections sections(Located file, DebugFiles debugFiles) {
    return DebugSections.of(
        name ->
            file.elf().debugSection(name, resources.pages, resources.heap, debugFiles.inCommand()));
  }

  private String label(String kind, Located file) {
    return file.where().equals(module.path()) ? kind : kind + " in " + file.where();
  }

  private String nameWithoutOriginal() {
    String name = fileName(module.path());
    if (!RANDOM_PART.matcher(name).find()) {
      return name;
    }
    return resources
        .attempt(module.path(), () -> new ElfImage(module).soname())
        .map(ModuleSources::fileName)
        .orElse(name);
  }

  private static boolean looksExtracted(String path) {
    return RANDOM_PART.matcher(fileName(path)).find()
        || path.startsWith(System.getProperty("java.io.tmpdir", "/tmp"));
  }

  private static String fileName(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }
}
