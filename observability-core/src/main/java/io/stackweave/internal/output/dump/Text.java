package io.stackweave.internal.output.dump;

import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;

/** The dump's small spellings. */
final class Text {
  private static final int MAX_NAMES = 5;

  private Text() {}

  /** Escapes what would start a line of its own, drive a terminal or be lost in UTF-8. */
  static String plain(String text) {
    if (text.codePoints().noneMatch(Text::needsEscape)) {
      return text;
    }
    return text.codePoints()
        .mapToObj(code -> needsEscape(code) ? escape((char) code) : Character.toString(code))
        .collect(Collectors.joining());
  }

  static String quoted(String name) {
    return '"' + plain(name) + '"';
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

  private static boolean needsEscape(int code) {
    return switch (Character.getType(code)) {
      case Character.CONTROL,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          true;
      default -> false;
    };
  }

  private static String escape(char code) {
    return switch (code) {
      case '\n' -> "\\n";
      case '\r' -> "\\r";
      case '\t' -> "\\t";
      default -> "\\u" + HexFormat.of().toHexDigits(code);
    };
  }
}
