package io.stackweave.internal.output.otf2;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Fits any Java string into OTF2's, which are UTF-8, end at a NUL and are shorter than a chunk.
 * Ordinary names stay as they are.
 */
final class StringCodec {
  /** Ends a piece whose text goes on in the next String record. */
  static final String CONTINUED = "\\u+";

  /** A piece has up to three bytes for each character, and must fit in the smallest chunk. */
  private static final int PIECE = 80_000;

  private static final Pattern UNFIT = Pattern.compile("\\x00|\\p{Cs}|\\\\(?=u)");
  private static final Pattern ESCAPE = Pattern.compile("\\\\u([0-9a-f]{4})");

  private StringCodec() {}

  static List<String> encode(String text) {
    if (isOrdinary(text)) {
      return List.of(text);
    }
    String escaped =
        UNFIT
            .matcher(text)
            .replaceAll(unfit -> "\\\\u" + HexFormat.of().toHexDigits(unfit.group().charAt(0)));
    List<String> pieces = new ArrayList<>();
    int from = 0;
    while (escaped.length() - from > PIECE) {
      int to = from + PIECE - (Character.isLowSurrogate(escaped.charAt(from + PIECE)) ? 1 : 0);
      pieces.add(escaped.substring(from, to) + CONTINUED);
      from = to;
    }
    pieces.add(escaped.substring(from));
    return pieces;
  }

  private static boolean isOrdinary(String text) {
    for (int at = 0; at < text.length(); at++) {
      char next = text.charAt(at);
      if (next == 0 || next == '\\' || Character.isSurrogate(next)) {
        return false;
      }
    }
    return text.length() <= PIECE;
  }

  /** Takes the joined pieces, without their {@link #CONTINUED} marks. */
  static String decode(String escaped) {
    return ESCAPE
        .matcher(escaped)
        .replaceAll(
            escape ->
                Matcher.quoteReplacement(
                    String.valueOf((char) HexFormat.fromHexDigits(escape.group(1)))));
  }
}
