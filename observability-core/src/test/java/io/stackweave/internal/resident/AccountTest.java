package io.stackweave.internal.resident;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.internal.host.room.MemoryCharge;
import io.stackweave.internal.resident.account.MemoryAccount;
import io.stackweave.internal.resident.account.MemoryAccount.Container;
import io.stackweave.internal.resident.account.MemoryAccount.MappedFile;
import io.stackweave.internal.resident.account.Part;
import io.stackweave.internal.resident.report.AccountFormat;
import io.stackweave.internal.resident.space.AddressSpace;
import io.stackweave.internal.resident.space.Area;
import io.stackweave.internal.resident.space.Pages;
import io.stackweave.internal.resident.space.Range;
import io.stackweave.internal.resident.space.Smaps;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class AccountTest {
  private static final long MB = 1 << 20;
  private static final int PAGE = 4096, PAGES = 2000;
  private static final List<Part> OWNERS =
      List.of(Part.JAVA_HEAP, Part.METASPACE, Part.MALLOC_USED, Part.LIBRARIES);

  @Test
  void eachResidentPageGoesToTheFirstThatClaimsIt() {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      BitSet resident = new BitSet();
      random.ints(PAGES, 0, PAGES).forEach(resident::set);
      int border = 1 + random.nextInt(PAGES - 1);
      Pages pages = new Pages(PAGE, first -> resident.get((int) first, (int) first + 512));
      AddressSpace space =
          new AddressSpace(
              List.of(area(0, border, resident), area(border, PAGES, resident)),
              pages,
              (address, into, offset, length) -> false);
      Map<Part, Long> expected = new EnumMap<>(Part.class);
      BitSet left = (BitSet) resident.clone();
      for (int claim = 0; claim < 12; claim++) {
        int from = random.nextInt(PAGES);
        int to = from + random.nextInt(400);
        Part part = OWNERS.get(random.nextInt(OWNERS.size()));
        space.claim(new Range((long) from * PAGE, (long) to * PAGE), part);
        expected.merge(part, (long) left.get(from, to).cardinality() * PAGE, Long::sum);
        left.clear(from, to);
      }
      expected.put(Part.UNKNOWN, (long) left.cardinality() * PAGE);

      Map<Part, Long> tally = space.tally();
      List.of(tally, expected).forEach(parts -> parts.values().removeIf(bytes -> bytes == 0));
      assertThat(tally).as("seed %d", seed).isEqualTo(expected);
    }
  }

  @Test
  void aMappingThatComesTwiceCountsOnceAndAnyFileNameIsOneLine() throws IOException {
    String text =
        """
        1000-2000 rw-p 00000000 00:00 0\s
        Rss:                   4 kB
        1000-3000 rw-p 00000000 00:00 0\s
        Rss:                   8 kB
        Swap:                 12 kB
        5000-6000 r--s 00000000 fe:00 77      /a b\rRss: 99 kB (deleted)
        Rss:                   4 kB
        Pss:                   2 kB
        ffffffffff600000-ffffffffff601000 --xp 00000000 00:00 0   [vsyscall]
        """;
    Smaps smaps = Smaps.read(new ByteArrayInputStream(text.getBytes(UTF_8)));

    assertThat(smaps.areas())
        .containsExactly(
            new Area(new Range(0x1000, 0x3000), true, false, "", 8192, 0),
            new Area(new Range(0x5000, 0x6000), false, false, "/a b\rRss: 99 kB", 4096, 2048));
    assertThat(smaps.swappedBytes()).isEqualTo(12 << 10);
  }

  @Test
  void aFullHeapMustFitBesideAllThatCannotGiveWay() {
    // Of 500 MB, 100 are cached, 10 the kernel's, 40 the command's and 300 the JVM's.
    Container container =
        Container.of(new MemoryCharge(512 * MB, 500 * MB, 100 * MB, 10 * MB), 300 * MB, 40 * MB);

    assertThat(container.otherBytes()).isEqualTo(50 * MB);
    assertThat(AccountFormat.TEXT.write(account(250, container)))
        .contains("it needs 510 MB, which fits, with 2 MB to spare.")
        .doesNotContain("\u001b");
    assertThat(AccountFormat.TEXT.write(account(400, container)))
        .contains("does not fit: it is 148 MB too much", "-Xmx well below 252 MB");
    assertThat(AccountFormat.JSON.write(account(400, container))).contains("\"fits\":false");
  }

  @Test
  void aFillingHeapHidesNoLeakAndALeakHidesTheCompilersWork() {
    MemoryAccount after =
        account(
            Map.of(Part.JAVA_HEAP, 500 * MB, Part.MALLOC_USED, 20 * MB, Part.CODE_CACHE, 2 * MB));

    assertThat(after.since(account(Map.of())).growing())
        .containsExactly(Part.JAVA_HEAP, Part.MALLOC_USED);
  }

  private static MemoryAccount account(Map<Part, Long> parts) {
    return new MemoryAccount("", 7, Instant.EPOCH, parts, 0, "", 1, List.of(), null, List.of());
  }

  private static MemoryAccount account(long maxHeap, Container container) {
    Map<Part, Long> parts =
        Map.of(Part.JAVA_HEAP, 100 * MB, Part.MALLOC_USED, 200 * MB, Part.MAPPED_FILES, MB);
    List<MappedFile> files = List.of(new MappedFile("/a\u001b[2J", MB));
    return new MemoryAccount(
        "Process 7",
        7,
        Instant.EPOCH,
        parts,
        maxHeap * MB,
        "glibc",
        1,
        files,
        container,
        List.of());
  }

  private static Area area(int from, int to, BitSet resident) {
    long bytes = (long) resident.get(from, to).cardinality() * PAGE;
    return new Area(new Range((long) from * PAGE, (long) to * PAGE), true, false, "", bytes, bytes);
  }
}
