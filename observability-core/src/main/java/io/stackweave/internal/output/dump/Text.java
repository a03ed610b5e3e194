package io.stackweave.internal.output.dump;

import io.stackweave.internal.output.text.Names;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;

/** The dump's small spellings. */
final class Text {
  private static final int MAX_NAMES = 5;

  private Text() {}

  static String quoted(String name) {
    return '"' + Names.oneLine(name) + '"';
  }

  static String count(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  /** The first few names, and how many more there are. */
  static String someNames(List<DumpedThread> threads) {
    String names =
        threads.stream()
            .limit(MAX_NAMES)
            .map(DumpedThread::quotedName)
            .collect(Collectors.joining(", "));
    int more = threads.size() - MAX_NAMES;
    return more > 0 ? names + " and " + more + " more" : names;
  }

  /** As jstack prints an object's address. */
  static String address(long id) {
    return "0x" + HexFormat.of().toHexDigits(id);
  }
}
