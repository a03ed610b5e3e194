package io.stackweave.agent.internal.input.crash;

import io.stackweave.agent.internal.input.file.Frames;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Region;
import io.stackweave.internal.definitions.SourceCodeLocation;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A frame as a crash log has it.
 *
 * @param library the file name of a native frame's library, or empty
 * @param offset its pc, from where that library begins
 * @param functionOffset likewise its function's start, if the log names one; otherwise 0
 */
record LoggedFrame(Frame frame, String library, long offset, long functionOffset) {
  private static final Pattern NATIVE =
      Pattern.compile(
          "[CV]\\s+\\[(.+?)\\+0x(\\p{XDigit}{1,15})]"
              + "(?:\\s+(.+)\\+0x(\\p{XDigit}{1,15}))?(?:\\s+\\((.*):(\\d{1,9})\\))?.*");
  private static final Pattern JAVA =
      Pattern.compile(
          "([jJA])\\s+(?:\\d+\\S*\\s+)?(?:(?i:c1|c2|jvmci)\\s+)?([^(]+)(\\([^)]*\\)[^\\s+]+)"
              + "(?:\\+(\\d{1,9}))?.*");
  private static final Pattern STUB =
      Pattern.compile("v\\s+~?(?:\\w+::)?(.*?)(?:\\s+0x\\p{XDigit}+)?");
  private static final Pattern UNPLACED = Pattern.compile("[CVjJ]\\s+(0x\\p{XDigit}+).*");

  /** Null for a line that is no frame. */
  static @Nullable LoggedFrame read(String line) {
    Matcher parts = NATIVE.matcher(line);
    if (parts.matches()) {
      return inLibrary(parts);
    }
    Frame frame = null;
    if (parts.usePattern(JAVA).matches()) {
      String name = Frames.stableName(parts.group(2));
      frame =
          new Frame(
              new Region(name, name + parts.group(3), null),
              SourceCodeLocation.UNKNOWN,
              parts.group(1).equals("j") ? FrameKind.INTERPRETED : FrameKind.COMPILED,
              false,
              parts.group(4) == null ? -1 : Integer.parseInt(parts.group(4)),
              0,
              0);
    } else if (parts.usePattern(STUB).matches()) {
      frame = Frame.stub(parts.group(1));
    } else if (parts.usePattern(UNPLACED).matches()) {
      frame = Frame.gap("unknown code at " + parts.group(1));
    } else if (line.startsWith("...<more frames>") || line.startsWith("[error occurred during")) {
      frame = Frame.gap("the log has no more frames");
    }
    return frame == null ? null : new LoggedFrame(frame, "", 0, 0);
  }

  private static LoggedFrame inLibrary(Matcher parts) {
    String library = parts.group(1);
    long offset = Long.parseLong(parts.group(2), 16);
    String symbol = parts.group(3);
    String name = symbol == null ? library + "+0x" + parts.group(2) : withoutParameters(symbol);
    SourceCodeLocation source =
        parts.group(5) == null
            ? SourceCodeLocation.UNKNOWN
            : new SourceCodeLocation(parts.group(5), Integer.parseInt(parts.group(6)));
    Region region = new Region(name, symbol == null ? name : symbol, Frames.mapping(library));
    return new LoggedFrame(
        new Frame(region, source, FrameKind.NATIVE, false, -1, 0, 0),
        library,
        offset,
        symbol == null ? 0 : offset - Long.parseLong(parts.group(4), 16));
  }

  private static String withoutParameters(String symbol) {
    int depth = 0;
    for (int at = symbol.lastIndexOf(')'); at > 0; at--) {
      depth += symbol.charAt(at) == ')' ? 1 : symbol.charAt(at) == '(' ? -1 : 0;
      if (depth == 0) {
        return symbol.substring(0, at);
      }
    }
    return symbol;
  }
}
