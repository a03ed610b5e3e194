package io.stackweave.internal.output.slice;

import io.stackweave.internal.definitions.Globs;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.output.analysis.Pools;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;

/**
 * Picks threads by globs and ids, or exactly: {@code pool:http-*}, {@code name:main} and {@code
 * tid:4711}. The page's {@code choice.js} picks in the same way.
 */
public final class ThreadChoice {
  private ThreadChoice() {}

  /** What picks the threads of this very name. */
  public static String byName(String name) {
    return "name:" + escaped(name);
  }

  /** What picks the threads whose names differ from this one in their serial number alone. */
  public static String byPool(String name) {
    return "pool:" + escaped(Pools.of(name));
  }

  /** With no terms, it takes every sample. */
  static Predicate<Sample> of(List<String> terms, Recording recording) {
    if (terms.isEmpty()) {
      return sample -> true;
    }
    List<Location> threads = recording.definitions().locations();
    BitSet chosen = new BitSet();
    for (int id = 0; id < threads.size(); id++) {
      Location thread = threads.get(id);
      String tid = Integer.toString(thread.tid());
      List<String> exact = List.of(tid, "tid:" + tid, byName(thread.name()), byPool(thread.name()));
      chosen.set(
          id,
          terms.stream()
              .anyMatch(
                  term -> exact.contains(term) || Globs.matches(term, thread.name().strip())));
    }
    return sample -> chosen.get(sample.location());
  }

  /** What could end a term or an option, or would not survive a shell or a text field. */
  private static String escaped(String name) {
    StringBuilder text = new StringBuilder();
    for (int at = 0; at < name.length(); at++) {
      char letter = name.charAt(at);
      boolean plain =
          letter == ' '
              ? at > 0 && at < name.length() - 1
              : Character.isLetterOrDigit(letter) || "-_.:/#*()[]@+".indexOf(letter) >= 0;
      text.append(
          plain
              ? String.valueOf(letter)
              : String.format(Locale.ROOT, letter < 0x100 ? "%%%02X" : "%%u%04X", (int) letter));
    }
    return text.toString();
  }
}
