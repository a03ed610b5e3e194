package io.stackweave.agent.internal.input.dump;

import com.google.gson.JsonElement;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Takes off what a log collector puts around each line of a JVM's output. */
final class LogLines {
  static final String DUMP_BEGINS = "Full thread dump ";

  private static final int LONGEST_PREFIX = 300;
  private static final Pattern COLOUR = Pattern.compile("\\e\\[[\\d;]*m");
  private static final Pattern PIECE = Pattern.compile("(\\d+)|(\\s+)|[^\\d\\s]+");

  private @Nullable Pattern prefix;

  /** Without spaces at its ends. */
  String unwrap(String raw) {
    String line = raw.startsWith("{\"log\":") ? fromDocker(raw) : raw;
    line = line.indexOf('\u001b') < 0 ? line : COLOUR.matcher(line).replaceAll("");
    // A web page gives no-break spaces, and a log that was emptied under its writer zeros.
    line = line.replace('\u00a0', ' ').replace("\u0000", "");
    int begins = line.indexOf(DUMP_BEGINS);
    if (begins >= 0 && begins < LONGEST_PREFIX && line.indexOf(" VM", begins) > 0) {
      prefix = like(line.substring(0, begins).strip());
      return line.substring(begins).strip();
    }
    line = line.strip();
    Matcher found = prefix == null ? null : prefix.matcher(line);
    return found != null && found.lookingAt() ? line.substring(found.end()).strip() : line;
  }

  /** The same text with other numbers, as a time stamp has on the following lines. */
  private static @Nullable Pattern like(String example) {
    StringBuilder pattern = new StringBuilder();
    for (Matcher piece = PIECE.matcher(example); piece.find(); ) {
      pattern.append(
          piece.group(1) != null
              ? "\\d++"
              : piece.group(2) != null ? "\\s++" : Pattern.quote(piece.group()));
    }
    return example.isEmpty() ? null : Pattern.compile(pattern.toString());
  }

  private static String fromDocker(String json) {
    try {
      JsonElement text = JsonParser.parseString(json).getAsJsonObject().get("log");
      return text.isJsonPrimitive() ? text.getAsString() : json;
    } catch (JsonParseException someOtherLine) {
      return json;
    }
  }
}
