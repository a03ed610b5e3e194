package io.stackweave.internal.output.text;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.SourceCodeLocation;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** Spells the application's names so that they cannot break out of their place in a format. */
public final class Names {
  private static final Pattern LONE_SURROGATE = Pattern.compile("\\p{Cs}");

  private Names() {}

  /** The frame that stands for a thread. */
  public static String threadFrame(Location thread) {
    return "[" + thread.name() + (thread.isVirtual() ? " virtual" : " tid=" + thread.tid()) + "]";
  }

  /** Such as {@code deflate.c:41}: the file without its folders, and the line if it is known. */
  public static String place(SourceCodeLocation source) {
    String file = source.file().substring(source.file().lastIndexOf('/') + 1);
    return source.line() > 0 ? (file.isEmpty() ? "line " : file + ":") + source.line() : file;
  }

  /** Such as {@code app.Orders.load (Orders.java:8)}. */
  public static String withLine(Frame frame) {
    String place = place(frame.source());
    return frame.name() + (place.isEmpty() ? "" : " (" + place + ")");
  }

  /** The name with control characters, line ends and lone surrogates as Java escapes. */
  public static String oneLine(String name) {
    return escape(name, "");
  }

  /**
   * A JSON string, which is also safe inside an HTML script element. A lone surrogate becomes
   * U+FFFD, because strict parsers refuse the whole document for one, even escaped.
   */
  public static String json(String text) {
    String whole = LONE_SURROGATE.matcher(text).replaceAll("\ufffd");
    return '"' + escape(whole.replace("\\", "\\\\").replace("\"", "\\\""), "<") + '"';
  }

  /** Like {@link #oneLine}, and escapes some more characters. */
  static String escape(String text, String more) {
    if (isPlain(text, more)) {
      return text;
    }
    StringBuilder escaped = new StringBuilder(text.length());
    for (int at = 0; at < text.length(); ) {
      int point = text.codePointAt(at);
      at += Character.charCount(point);
      if (point == '\n') {
        escaped.append("\\n");
      } else if (unprintable(point) || more.indexOf(point) >= 0) {
        escaped.append("\\u").append(HexFormat.of().toHexDigits((char) point));
      } else {
        escaped.appendCodePoint(point);
      }
    }
    return escaped.toString();
  }

  private static boolean isPlain(String text, String more) {
    for (int at = 0; at < more.length(); at++) {
      if (text.indexOf(more.charAt(at)) >= 0) {
        return false;
      }
    }
    for (int at = 0; at < text.length(); at++) {
      char unit = text.charAt(at);
      if (unit < ' ' || unit > '~') {
        return false;
      }
    }
    return true;
  }

  private static boolean unprintable(int point) {
    // These would turn round the text that follows the name.
    if ((point >= 0x202a && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069)) {
      return true;
    }
    return switch (Character.getType(point)) {
      case Character.CONTROL,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          true;
      default -> false;
    };
  }
}
