package io.stackweave.agent.internal.attach;

import java.util.List;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How much room a heap has, from the text of {@code GC.heap_info}. New objects count as garbage, as
 * nearly all are. Old ones count as live, since only a collection could tell, and a look must not
 * cause one.
 */
final class HeapInfo {
  private static final String SIZE = "(\\d{1,15}) ?([BKMG])";
  private static final Pattern USED = Pattern.compile("used " + SIZE + "|" + SIZE + " used");
  private static final Pattern REGIONS =
      Pattern.compile("region size " + SIZE + ", (\\d{1,9}) young .*?, (\\d{1,9}) survivors");
  private static final Pattern YOUNG =
      Pattern.compile("(?:def new generation|DefNew|PSYoungGen) +total " + SIZE + ", used " + SIZE);
  private static final Pattern OLD =
      Pattern.compile("(?:tenured generation|Tenured|ParOldGen) +total " + SIZE + ", used " + SIZE);

  private HeapInfo() {}

  /** Empty for a collector whose report is not known. */
  static OptionalLong room(String report, long maxHeap, long maxYoung) {
    Matcher young = YOUNG.matcher(report);
    Matcher old = OLD.matcher(report);
    if (young.find() && old.find()) {
      // A full old generation spills into the young one, of which survivor spaces take a part.
      long oldRoom = maxHeap - maxYoung - bytes(old, 3);
      return OptionalLong.of(Math.max(0, oldRoom + Math.max(0, maxYoung / 2 - bytes(young, 3))));
    }
    Matcher used = USED.matcher(report.replaceFirst("(?s)\\n\\s*Metaspace.*", ""));
    if (!used.find()) {
      return OptionalLong.empty();
    }
    long room = maxHeap - bytes(used, used.group(1) != null ? 1 : 3);
    Matcher regions = REGIONS.matcher(report);
    if (regions.find()) {
      // G1 hands out whole regions: it needs one to allocate in, and one to copy into.
      long eden = Long.parseLong(regions.group(3)) - Long.parseLong(regions.group(4));
      room += (Math.max(0, eden - 1) - 2) * bytes(regions, 1);
    }
    return OptionalLong.of(Math.max(0, room));
  }

  private static long bytes(Matcher size, int group) {
    int power = List.of("B", "K", "M", "G").indexOf(size.group(group + 1));
    return Long.parseLong(size.group(group)) << (10 * power);
  }
}
