package io.stackweave.internal.symbols.nativecode;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.benmanes.caffeine.cache.Cache;
import com.sun.management.ThreadMXBean;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.target.LoadedModule;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CachesTest {
  private final Path ledger = Fixtures.library("gcc", "ledger.c", "-O2 -g");
  private final long marker = MappedFile.BIAS + Fixtures.address(ledger, "marker");

  @Test
  void nothingIsOpenedBeforeALookupAndTheSecondIsAHit() throws IOException {
    LoadedModule module = new MappedFile(ledger).module();
    try (NativeSymbols symbols = Fixtures.nativeSymbols("/nowhere")) {
      assertThat(symbols.modules()).isEmpty();
      List<Frame> first = symbols.frames(module, marker, 0);

      assertThat(symbols.frames(module, marker, 0)).isSameAs(first);
      assertThat(symbols.caches().get("native-frames").stats().hitCount()).isEqualTo(1);
      assertThat(descriptors()).isEqualTo(1);
      symbols.clear();
      assertThat(weight(symbols)).isZero();
      assertThat(descriptors()).isZero();
    }
  }

  @Test
  void manyModulesOnManyThreadsStayWithinBytesAndDescriptors() throws IOException {
    LoadedModule module = new MappedFile(ledger).module();
    NativeSymbols symbols = Fixtures.nativeSymbols("/nowhere", 8 << 20);
    IntStream.range(0, 2_500)
        .parallel()
        .forEach(
            serial -> assertThat(symbols.frames(reloaded(module, serial), marker, 0)).hasSize(3));

    assertThat(weight(symbols)).isBetween(1L, 8L << 20);
    assertThat(descriptors()).isBetween(1L, 128L);
    symbols.frames(reloaded(module, -1), marker, 0);
    long opened = symbols.caches().get("native-modules").stats().missCount();
    symbols.frames(reloaded(module, -1), marker + 1, 0);
    assertThat(symbols.caches().get("native-modules").stats().missCount())
        .as("a full cache keeps the newcomer")
        .isEqualTo(opened);
    symbols.close();
    assertThat(descriptors()).isZero();
    assertThat(symbols.frames(module, marker, 0).get(0).name()).startsWith("libfixture.so+0x");
  }

  @Test
  void aUnitTooLargeForTheCacheLeavesTheSymbolAndNamesTheSetting() {
    Path orders = Fixtures.library("g++", "orders.cpp", "-O2 -g");
    LoadedModule module = new MappedFile(orders).module();
    long address = module.bias() + Fixtures.address(orders, "orders_entry");
    try (NativeSymbols symbols = Fixtures.nativeSymbols("/nowhere", 64 << 10)) {
      assertThat(symbols.frames(module, address, 0))
          .extracting(Frame::name)
          .containsExactly("orders_entry");
      assertThat(symbols.modules().get(0).problem()).contains("raise symbols.cache-size");
    }
  }

  @Test
  void farMoreUnitsThanTheCacheHoldsLeaveLittleGarbage() throws IOException {
    Path root = Fixtures.libjvmDebugRoot();
    LoadedModule libjvm = new MappedFile(Fixtures.libjvm()).module();
    long[] addresses =
        new Agreement(Fixtures.debugFile(root, Fixtures.libjvm())).randomAddresses(200);
    Arrays.sort(addresses);
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    try (NativeSymbols symbols = Fixtures.nativeSymbols(root, 32 << 20)) {
      symbols.frames(libjvm, libjvm.bias() + addresses[0], 0);
      long before = threads.getCurrentThreadAllocatedBytes();
      int withLines = 0;
      for (long address : addresses) {
        List<Frame> frames = symbols.frames(libjvm, libjvm.bias() + address, 0);
        withLines += frames.get(0).source().line() > 0 ? 1 : 0;
      }
      long garbage = threads.getCurrentThreadAllocatedBytes() - before;

      System.out.printf("%d addresses of libjvm took %d MB%n", addresses.length, garbage >> 20);
      assertThat(withLines).isGreaterThan(150);
      assertThat(garbage).isLessThan(200L << 20);
    }
  }

  private static LoadedModule reloaded(LoadedModule m, long serial) {
    return new LoadedModule(
        serial,
        m.path(),
        m.inode(),
        m.base(),
        m.bias(),
        m.codeStart(),
        m.codeLimit(),
        m.codeFileOffset(),
        m.buildId(),
        m.image());
  }

  private static long weight(NativeSymbols symbols) {
    symbols.caches().values().forEach(Cache::cleanUp);
    return symbols.caches().values().stream()
        .mapToLong(cache -> cache.policy().eviction().orElseThrow().weightedSize().orElseThrow())
        .sum();
  }

  private long descriptors() throws IOException {
    try (Stream<Path> links = Files.list(Path.of("/proc/self/fd"))) {
      return links.filter(this::isLedger).count();
    }
  }

  private boolean isLedger(Path link) {
    try {
      return Files.isSameFile(link, ledger);
    } catch (IOException closedMeanwhile) {
      return false;
    }
  }
}
