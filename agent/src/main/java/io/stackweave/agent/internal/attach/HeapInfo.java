package io.stackweave.agent.internal.attach;

import io.stackweave.internal.host.room.HeapAccount;
import io.stackweave.internal.host.room.HeapAccount.LastCollection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Fills in the account of another JVM's heap, from the text of its reports. */
record HeapInfo(long maxHeap, long maxYoung) {
  private static final String SIZE = "(\\d{1,15}) ?([BKMG])";
  private static final Pattern USED = Pattern.compile("used " + SIZE + "|" + SIZE + " used");
  private static final Pattern REGIONS =
      Pattern.compile("region size " + SIZE + ", (\\d{1,9}) young .*?, (\\d{1,9}) survivors");
  private static final Pattern YOUNG =
      Pattern.compile("(?:def new generation|DefNew|PSYoungGen) +total " + SIZE + ", used " + SIZE);
  private static final Pattern OLD =
      Pattern.compile("(?:tenured generation|Tenured|ParOldGen) +total " + SIZE + ", used " + SIZE);
  private static final Pattern EDEN = Pattern.compile("eden space " + SIZE + ", +(\\d{1,3})% used");
  private static final Pattern SURVIVOR = Pattern.compile("from space " + SIZE);
  private static final Pattern COLLECTION =
      Pattern.compile(
          "\\{heap before GC([^{}]*)}[^{}]*\\{heap after GC([^{}]*)}", Pattern.CASE_INSENSITIVE);

  /**
   * Empty for a collector whose report is not known.
   *
   * @param report of {@code GC.heap_info}
   */
  Optional<HeapAccount> account(String report) {
    Matcher young = YOUNG.matcher(report);
    Matcher old = OLD.matcher(report);
    Matcher eden = EDEN.matcher(report);
    Matcher survivor = SURVIVOR.matcher(report);
    if (young.find() && old.find() && eden.find() && survivor.find()) {
      // The spaces keep their proportions as the generation grows.
      double edenShare = bytes(eden, 1) / (bytes(eden, 1) + 2.0 * bytes(survivor, 1));
      return Optional.of(
          HeapAccount.ofSpaces(
              maxHeap - maxYoung,
              Math.round(edenShare * maxYoung),
              bytes(young, 3) + bytes(old, 3),
              bytes(eden, 1) * Long.parseLong(eden.group(3)) / 100));
    }
    Matcher found = USED.matcher(report.replaceFirst("(?s)\\n\\s*Metaspace.*", ""));
    if (!found.find()) {
      return Optional.empty();
    }
    long used = bytes(found, found.group(1) != null ? 1 : 3);
    Matcher regions = REGIONS.matcher(report);
    if (regions.find()) {
      long region = bytes(regions, 1);
      // The last region of eden is still being filled.
      long filled = Long.parseLong(regions.group(3)) - Long.parseLong(regions.group(4)) - 1;
      return Optional.of(HeapAccount.ofG1(maxHeap, region, used, Math.max(0, filled) * region));
    }
    if (report.contains("Shenandoah")) {
      return Optional.of(HeapAccount.ofShenandoah(maxHeap, used));
    }
    return Optional.of(
        report.contains("ZHeap")
            ? HeapAccount.ofZ(maxHeap, used)
            : new HeapAccount(maxHeap, used, 0));
  }

  /**
   * From the report of {@code VM.info}, which has the heap before and after the latest collections,
   * oldest first.
   */
  LastCollection lastCollection(String report) {
    LastCollection last = LastCollection.UNKNOWN;
    for (Matcher pair = COLLECTION.matcher(report); pair.find(); ) {
      Optional<HeapAccount> before = account(pair.group(1));
      Optional<HeapAccount> after = account(pair.group(2));
      if (before.isPresent() && after.isPresent()) {
        last = new LastCollection(before.get().used() - after.get().used(), after.get().eden());
      }
    }
    return last;
  }

  private static long bytes(Matcher size, int group) {
    int power = List.of("B", "K", "M", "G").indexOf(size.group(group + 1));
    return Long.parseLong(size.group(group)) << (10 * power);
  }
}
