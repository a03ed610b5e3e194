package io.stackweave.internal.symbols.nativecode;

import static io.stackweave.internal.symbols.nativecode.Fixtures.tool;
import static io.stackweave.internal.symbols.nativecode.MappedFile.BIAS;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.symbols.bytes.Bytes;
import io.stackweave.internal.symbols.elf.ElfFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SourcesTest {
  private static final String WITH_ID = "-O2 -g -Wl,--build-id";
  private static final String WITHOUT_ID = "-O2 -g -Wl,--build-id=none";
  private static final String RENAMED = " -DENTRY=ledger_other";

  @TempDir Path folder;
  private Path root;
  private Path library;
  private Path built;
  private NativeSymbols symbols;

  @BeforeEach
  void open() {
    root = folder.resolve("debug");
    library = folder.resolve("libledger.so");
    symbols = Fixtures.nativeSymbols(" /nowhere : " + root + " \r\n");
  }

  @AfterEach
  void close() {
    symbols.close();
  }

  @Test
  void ownDwarfGivesEachInlinedFunctionItsLine() throws IOException {
    install(WITH_ID);
    List<Frame> frames = at(new MappedFile(library), "marker");

    assertThat(frames)
        .extracting(Frame::name, frame -> frame.source().line(), Frame::inlined)
        .containsExactly(
            tuple("post", Fixtures.lineOf("ledger.c", "innermost"), true),
            tuple("settle", Fixtures.lineOf("ledger.c", "middle"), true),
            tuple("ledger_total", Fixtures.lineOf("ledger.c", "outermost"), false));
    assertThat(frames).allMatch(frame -> frame.kind() == FrameKind.NATIVE);
    assertThat(Path.of(frames.get(0).source().file())).exists().hasFileName("ledger.c");
    assertThat(symbols.modules())
        .containsExactly(
            new ModuleReport(
                "libledger.so", library.toString(), MappedFile.buildId(library), "DWARF", ""));
  }

  @Test
  void fileHashIsOpenTelemetrys() throws IOException {
    install(WITH_ID);
    String script =
        "{ head -c 4096 $0; tail -c 4096 $0; printf $(printf %016x $(stat -c %s $0) | sed"
            + " 's/../\\\\x&/g'); } | sha256sum";

    assertThat(at(new MappedFile(library), "audit").get(0).region().mapping().fileHash())
        .isEqualTo(tool("bash", "-c", script, library).run().substring(0, 32));
  }

  @Test
  void debugFileIsFoundByBuildIdEvenWhenTheLibraryIsGone() throws IOException {
    install(WITH_ID);
    Path debug = split(Fixtures.debugFile(root, library));
    MappedFile mapped = new MappedFile(library);
    Files.delete(library);
    mapped.unload();

    assertThat(names(mapped, "marker")).containsExactly("post", "settle", "ledger_total");
    assertThat(described().source()).isEqualTo("DWARF in " + debug);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ".debug", "debug", "debug/FOLDER"})
  void debugLinkIsFollowed(String place) throws IOException {
    install(WITHOUT_ID);
    Path debug =
        split(folder.resolve(place.replace("/FOLDER", folder.toString())).resolve("ledger.debug"));
    tool("objcopy", "--add-gnu-debuglink=" + debug, library).run();

    assertThat(names(new MappedFile(library), "marker"))
        .containsExactly("post", "settle", "ledger_total");
  }

  @ParameterizedTest
  @ValueSource(strings = {WITH_ID, WITHOUT_ID})
  void debugFileOfAnotherBuildIsRefused(String flags) throws IOException {
    install(flags);
    Path debug = split(folder.resolve("ledger.debug"));
    tool("objcopy", "--add-gnu-debuglink=" + debug, library).run();
    Files.copy(Fixtures.library("gcc", "ledger.c", flags + RENAMED), debug, REPLACE_EXISTING);

    assertThat(names(new MappedFile(library), "marker")).containsExactly("ledger_total");
    assertThat(described().problem()).startsWith(debug + ": refused: ");
  }

  @Test
  void aDebugFileWithTheRightBuildIdIsIntactOnlyIfNoByteDiffers() throws IOException {
    install(WITH_ID);
    Path debug = split(folder.resolve("ledger.debug"));
    ElfFile unlinked = new ElfFile(Bytes.of(Files.readAllBytes(library)));
    tool("objcopy", "--add-gnu-debuglink=" + debug, library).run();
    ElfFile linked = new ElfFile(Bytes.of(Files.readAllBytes(library)));
    byte[] bytes = Files.readAllBytes(debug);
    ElfFile debugFile = new ElfFile(Bytes.of(bytes));

    assertThat(DebugFiles.isIntact(debugFile, linked)).isTrue();
    assertThat(DebugFiles.isIntact(debugFile, unlinked)).isFalse();
    bytes[(int) debugFile.section(".debug_info").orElseThrow().offset() + 40] ^= 1;
    assertThat(DebugFiles.isIntact(debugFile, linked)).isFalse();
  }

  @Test
  void miniDebugInfoAndDynamicSymbolsCompleteEachOther() throws IOException {
    install(WITH_ID);
    Path mini = split(folder.resolve("mini"));
    tool("objcopy", "--strip-all", "--keep-symbol=audit", mini).run();
    tool("xz", mini).run();
    tool("objcopy", "--add-section", ".gnu_debugdata=" + mini + ".xz", library).run();
    MappedFile mapped = new MappedFile(library);

    assertThat(names(mapped, "audit")).containsExactly("audit");
    assertThat(names(mapped, "marker")).containsExactly("ledger_total");
    assertThat(described().source()).isEqualTo("MiniDebugInfo");
  }

  @Test
  void symbolTableGivesStaticFunctionsAndThePublicAlias() throws IOException {
    install(WITH_ID);
    tool("strip", "--strip-debug", library).run();
    MappedFile mapped = new MappedFile(library);

    assertThat(names(mapped, "audit")).containsExactly("audit");
    assertThat(names(mapped, "__ledger_internal")).containsExactly("ledger_last");
    assertThat(described().source()).isEqualTo(".symtab");
  }

  @Test
  void anAddressBetweenSymbolsNeverGetsItsNeighboursName() throws IOException {
    install(WITH_ID + " -fno-toplevel-reorder -DENTRY=ledger_first");
    tool(
            "strip",
            "--strip-symbol=ledger_last",
            "--strip-symbol=__ledger_internal",
            "--strip-debug",
            library)
        .run();
    long start = Fixtures.address(built, "ledger_last");
    MappedFile mapped = new MappedFile(library);

    assertThat(symbols.frames(mapped.module(), BIAS + start + 3, BIAS + start))
        .extracting(Frame::name)
        .containsExactly("libledger.so+0x" + Long.toHexString(start));
    assertThat(symbols.frames(mapped.module(), BIAS + start + 3, 0))
        .extracting(Frame::name)
        .containsExactly("libledger.so+0x" + Long.toHexString(start + 3));
  }

  @ParameterizedTest
  @ValueSource(strings = {WITH_ID, WITHOUT_ID, WITH_ID + " -fuse-ld=lld -Wl,--hash-style=sysv"})
  void aReplacedLibraryIsNamedFromMemory(String flags) throws IOException {
    install(flags);
    MappedFile mapped = new MappedFile(library);
    Files.copy(Fixtures.library("gcc", "ledger.c", flags + RENAMED), library, REPLACE_EXISTING);

    assertThat(names(mapped, "marker")).containsExactly("ledger_total");
    assertThat(names(mapped, "ledger_last")).containsExactly("ledger_last");
    assertThat(described().source()).isEqualTo(".dynsym in memory");
    assertThat(described().problem()).contains("refused");
  }

  @ParameterizedTest
  @ValueSource(strings = {WITH_ID, WITHOUT_ID})
  void librariesThatTakeTurnsAtOneAddressAndInOneFileKeepTheirNames(String flags)
      throws IOException {
    install(flags);
    MappedFile first = new MappedFile(library);
    assertThat(names(first, "marker")).endsWith("ledger_total");
    first.unload();
    Files.write(library, Files.readAllBytes(Fixtures.library("gcc", "ledger.c", flags + RENAMED)));

    assertThat(names(new MappedFile(library), "marker")).endsWith("ledger_other");
    assertThat(names(first, "marker")).endsWith("ledger_total");
    assertThat(names(first, "ledger_last"))
        .singleElement()
        .asString()
        .startsWith("libledger.so+0x");
  }

  @Test
  void anUnloadedLibraryWithNoBuildIdIsNamedIfItsFileIsUntouched() throws IOException {
    built = Fixtures.library("gcc", "ledger.c", WITHOUT_ID);
    MappedFile mapped = new MappedFile(built);
    mapped.unload();
    long changed = Files.getLastModifiedTime(built).toMillis();
    while (System.currentTimeMillis() < changed + 100) {
      Thread.onSpinWait();
    }
    symbols = Fixtures.nativeSymbols(root);

    assertThat(names(mapped, "audit")).containsExactly("audit");
  }

  @Test
  void aFileTruncatedWhileOpenFallsBackToMemory() throws IOException {
    install(WITH_ID);
    MappedFile mapped = new MappedFile(library);
    assertThat(names(mapped, "audit")).containsExactly("audit");
    tool("truncate", "--size=5000", library).run();

    assertThat(names(mapped, "marker")).containsExactly("ledger_total");
    assertThat(described().problem()).contains("truncated");
  }

  @Test
  void zstdSectionsAreReportedWithTheCure() throws IOException {
    install(WITH_ID);
    tool("objcopy", "--compress-debug-sections=zstd", library).run();

    assertThat(names(new MappedFile(library), "marker")).containsExactly("ledger_total");
    assertThat(described().problem()).contains("--compress-debug-sections=zlib");
  }

  @Test
  void anInterruptedCallerIsServed() throws IOException {
    install(WITH_ID);
    MappedFile mapped = new MappedFile(library);
    long address = BIAS + Fixtures.address(built, "marker");
    Thread.currentThread().interrupt();
    List<Frame> frames = symbols.frames(mapped.module(), address, 0);

    assertThat(Thread.interrupted()).isTrue();
    assertThat(frames).hasSize(3);
  }

  private void install(String flags) throws IOException {
    built = Fixtures.library("gcc", "ledger.c", flags);
    Files.copy(built, library);
  }

  private Path split(Path debug) throws IOException {
    Files.createDirectories(debug.getParent());
    tool("objcopy", "--only-keep-debug", "--compress-debug-sections", library, debug).run();
    tool("strip", library).run();
    return debug;
  }

  private List<Frame> at(MappedFile mapped, String symbol) {
    return symbols.frames(mapped.module(), BIAS + Fixtures.address(built, symbol), 0);
  }

  private List<String> names(MappedFile mapped, String symbol) {
    return at(mapped, symbol).stream().map(Frame::name).toList();
  }

  private ModuleReport described() {
    assertThat(symbols.modules()).hasSize(1);
    return symbols.modules().get(0);
  }
}
