package io.stackweave.internal.output.dump;

import io.stackweave.internal.definitions.Virtual;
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

  /** A virtual thread that has no name goes by its id. */
  static String name(String name, long javaId) {
    return name.equals(Virtual.UNNAMED) && javaId != 0 ? "#" + javaId : quoted(name);
  }

  static String count(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  /** The first few names, and how many more there are. */
  static String someNames(List<DumpedThread> threads) {
    List<DumpedThread> named =
        threads.stream().filter(thread -> !thread.isShared()).limit(MAX_NAMES).toList();
    long more = DumpedThread.count(threads) - named.size();
    if (named.isEmpty()) {
      return more + " like " + threads.get(0).quotedName();
    }
    String names = named.stream().map(DumpedThread::quotedName).collect(Collectors.joining(", "));
    return more > 0 ? names + " and " + more + " more" : names;
  }

  /** As jstack prints an object's address. */
  static String address(long id) {
    return "0x" + HexFormat.of().toHexDigits(id);
  }
}
