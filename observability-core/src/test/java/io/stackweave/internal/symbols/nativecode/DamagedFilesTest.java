package io.stackweave.internal.symbols.nativecode;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.stackweave.internal.symbols.bytes.Bytes;
import io.stackweave.internal.symbols.elf.ElfFile;
import io.stackweave.internal.symbols.elf.Section;
import io.stackweave.internal.target.LoadedModule;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DamagedFilesTest {
  private static final int ROUNDS = 400;
  private static final long CACHE_BYTES = 4 << 20;

  @ParameterizedTest
  @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  @CsvSource({
    "gcc, -O2 -g",
    "gcc, -O2 -gdwarf-4",
    "gcc, -O2 -g -gz",
    "clang, -O2 -gdwarf-5 -ffunction-sections"
  })
  void noDamageThrowsHangsOrAllocatesWithoutBound(
      String compiler, String flags, @TempDir Path folder) throws IOException {
    Path built = Fixtures.library(compiler, "ledger.c", flags);
    byte[] valid = Files.readAllBytes(built);
    Path file = Files.copy(built, folder.resolve("libledger.so"));
    LoadedModule module = new MappedFile(file).module();
    long[] addresses = new Agreement(built).randomAddresses(12);
    List<Section> targets = targets(valid);
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    int reported = 0;
    try (NativeSymbols symbols = Fixtures.nativeSymbols(folder, CACHE_BYTES)) {
      assertThat(symbols.frames(module, module.bias() + addresses[0], 0).get(0).source().line())
          .isPositive();
      for (int seed = 0; seed < ROUNDS; seed++) {
        // Unlike clear(), this keeps the listings of the class path's jars.
        symbols.caches().get("native-frames").invalidateAll();
        symbols.caches().get("native-modules").invalidateAll();
        Files.write(file, damage(valid, targets, new Random(seed * 7919L)));
        long before = threads.getCurrentThreadAllocatedBytes();
        for (long address : addresses) {
          assertThat(symbols.frames(module, module.bias() + address, 0)).isNotEmpty();
        }
        assertThat(threads.getCurrentThreadAllocatedBytes() - before)
            .as("seed %d", seed)
            .isLessThan(8 * CACHE_BYTES);
        String problem = symbols.modules().get(0).problem();
        assertThat(problem).as("seed %d", seed).doesNotContain("\n", "Exception");
        reported += problem.isEmpty() ? 0 : 1;
      }
    }
    assertThat(reported).isGreaterThan(ROUNDS / 10);
  }

  /** The headers and every section that is parsed, so that little damage is wasted on padding. */
  private static List<Section> targets(byte[] valid) {
    ElfFile elf = new ElfFile(Bytes.of(valid));
    long table = elf.bytes().at(40).u64();
    return Stream.concat(
            Stream.of(
                new Section("headers", 0, 0, 0, 0, 700, 0),
                new Section("section headers", 0, 0, 0, table, valid.length - table, 0)),
            Stream.of(
                    ".symtab",
                    ".strtab",
                    ".debug_info",
                    ".debug_abbrev",
                    ".debug_line",
                    ".debug_aranges",
                    ".debug_ranges",
                    ".debug_rnglists",
                    ".debug_addr",
                    ".debug_str_offsets")
                .flatMap(name -> elf.section(name).stream()))
        .toList();
  }

  private static byte[] damage(byte[] valid, List<Section> targets, Random random) {
    if (random.nextInt(20) == 0) {
      return Arrays.copyOf(valid, random.nextInt(valid.length));
    }
    byte[] damaged = valid.clone();
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      Section target = targets.get(random.nextInt(targets.size()));
      int at = (int) (target.offset() + random.nextLong(target.size()));
      int end = Math.min(damaged.length, at + 1 + random.nextInt(12));
      switch (random.nextInt(4)) {
        case 0 -> Arrays.fill(damaged, at, end, (byte) 0xff);
        case 1 -> Arrays.fill(damaged, at, end, (byte) 0);
        default -> damaged[at] = (byte) random.nextInt();
      }
    }
    return damaged;
  }
}
