package io.stackweave.agent.internal.input.crash;

import io.stackweave.agent.internal.input.file.Lines;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The parts of an hs_err log that tell of the crash. Any may be missing: the JVM was dying. */
final class CrashLog {
  static final Pattern BANNER =
      Pattern.compile(
          "(?m)^\\s*# (A fatal error has been detected by|There is insufficient memory for) the"
              + " Java");

  private static final int LONGEST_LINE = 16 << 10;
  private static final int MOST_LINES_OF_A_PART = 100_000;
  private static final Pattern THREAD =
      Pattern.compile("\\w*Thread\\w*(?: \"(.*)\")?\\s+(daemon\\s+)?\\[.*?\\bid=(\\d{1,9})\\b");
  private static final Pattern TIME =
      Pattern.compile("[Tt]ime: \\w{3} (\\w{3}) +(\\d{1,2} [\\d:]{8} \\d{4})(?: (\\S+))?.*");
  private static final Pattern PID = Pattern.compile(", pid=(\\d{1,9})\\b.*");
  private static final Pattern CODE = Pattern.compile("(?:=>)?0x(\\p{XDigit}{1,16}):\\s+(.*)");
  private static final Pattern END_OF_CAUSE =
      Pattern.compile("# (JRE version|Possible reasons|Java VM|Problematic frame).*");

  private enum Part {
    OTHER,
    CAUSE,
    PROBLEMATIC_FRAME,
    NATIVE_FRAMES,
    JAVA_FRAMES,
    COMPILE_TASK,
    INSTRUCTIONS,
    THREADS,
    MAPS
  }

  /** The lines under the banner, without their marks. */
  final List<String> cause = new ArrayList<>();

  final List<LoggedFrame> problematicFrame = new ArrayList<>();
  final List<LoggedFrame> nativeFrames = new ArrayList<>();
  final List<LoggedFrame> javaFrames = new ArrayList<>();
  final List<String> maps = new ArrayList<>();

  /** The bytes around the pc, by address. */
  final Map<Long, Byte> instructions = new HashMap<>();

  String signalInfo = "";
  String compileTask = "";
  String vm = "";
  String threadName = "unknown";
  boolean isJavaThread;
  boolean daemon;
  int tid;
  int otherThreads;
  int laterCrashes;
  int laterDumps;
  long pid;

  /** Since the epoch, or 0. */
  long timeMillis;

  private Part part = Part.OTHER;

  CrashLog(Lines lines) throws IOException {
    boolean begun = false;
    for (String next = lines.next(); next != null; next = lines.next()) {
      String line = next.strip();
      if (BANNER.matcher(line).lookingAt()) {
        laterCrashes += begun ? 1 : 0;
        begun = true;
        part = Part.CAUSE;
      } else if (begun && line.startsWith("Full thread dump ")) {
        laterDumps++;
      } else if (begun && laterCrashes == 0 && !line.isEmpty() && line.length() < LONGEST_LINE) {
        if (!isOfPart(line)) {
          part = partBegunBy(line);
          readSingle(line);
        }
      }
    }
  }

  private boolean isOfPart(String line) {
    return switch (part) {
      case OTHER -> false;
      case CAUSE -> {
        boolean goesOn = line.startsWith("#") && !END_OF_CAUSE.matcher(line).matches();
        if (goesOn && line.length() > 1) {
          readSingle(line);
          keep(PID.matcher(line.substring(1).strip()).replaceFirst(""), cause);
        }
        yield goesOn;
      }
      case PROBLEMATIC_FRAME -> addFrame(line.substring(1).strip(), problematicFrame);
      case NATIVE_FRAMES -> addFrame(line, nativeFrames);
      case JAVA_FRAMES -> addFrame(line, javaFrames);
      case COMPILE_TASK -> {
        compileTask = line.replaceAll("\\s+", " ");
        yield false;
      }
      case INSTRUCTIONS -> addCode(line);
      case THREADS -> {
        boolean isThread = line.startsWith("0x") || line.startsWith("=>");
        otherThreads += line.startsWith("0x") ? 1 : 0;
        yield isThread;
      }
      case MAPS -> line.matches("\\p{XDigit}{1,16}-\\p{XDigit}{1,16} .*") && keep(line, maps);
    };
  }

  private static Part partBegunBy(String line) {
    return switch (line.substring(0, line.indexOf(':') + 1)) {
      case "# Problematic frame:" -> Part.PROBLEMATIC_FRAME;
      case "Native frames:" -> Part.NATIVE_FRAMES;
      case "Java frames:" -> Part.JAVA_FRAMES;
      case "Current CompileTask:" -> Part.COMPILE_TASK;
      case "Instructions:" -> Part.INSTRUCTIONS;
      case "Java Threads:", "Other Threads:" -> Part.THREADS;
      case "Dynamic libraries:" -> Part.MAPS;
      default -> Part.OTHER;
    };
  }

  private void readSingle(String line) {
    Matcher found = PID.matcher(line);
    if (line.startsWith("# Java VM: ")) {
      vm = line.substring("# Java VM: ".length());
    } else if (line.startsWith("vm_info: ") && vm.isEmpty()) {
      vm = line.substring("vm_info: ".length());
    } else if (line.startsWith("siginfo:")) {
      signalInfo = line;
    } else if (line.startsWith("Current thread ") && found.usePattern(THREAD).find()) {
      threadName = found.group(1) == null ? threadName : found.group(1);
      isJavaThread = line.contains("JavaThread");
      daemon = found.group(2) != null;
      tid = Integer.parseInt(found.group(3));
    } else if (line.startsWith("Current thread is native")) {
      threadName = "(a thread outside the JVM)";
    } else if (line.startsWith("#") && found.find()) {
      pid = Long.parseLong(found.group(1));
    } else if (timeMillis == 0 && found.usePattern(TIME).matches()) {
      readTime(found);
    }
  }

  /** A zone's abbreviation is ambiguous, so any but UTC is taken for this machine's. */
  private void readTime(Matcher parts) {
    ZoneId zone = "UTC".equals(parts.group(3)) ? ZoneOffset.UTC : ZoneId.systemDefault();
    DateTimeFormatter form = DateTimeFormatter.ofPattern("MMM d HH:mm:ss yyyy", Locale.ENGLISH);
    try {
      LocalDateTime time = LocalDateTime.parse(parts.group(1) + " " + parts.group(2), form);
      timeMillis =
          time.getYear() < 2200 ? Math.max(0, time.atZone(zone).toInstant().toEpochMilli()) : 0;
    } catch (DateTimeException unknown) {
      timeMillis = 0;
    }
  }

  private static boolean addFrame(String line, List<LoggedFrame> frames) {
    LoggedFrame frame = LoggedFrame.read(line);
    return frame != null && keep(frame, frames);
  }

  /** A log has single bytes or whole words, whose lowest byte comes first in memory. */
  private boolean addCode(String line) {
    Matcher parts = CODE.matcher(line);
    if (!parts.matches() || instructions.size() > MOST_LINES_OF_A_PART) {
      return false;
    }
    long address = Long.parseUnsignedLong(parts.group(1), 16);
    for (String word : parts.group(2).split(" ", -1)) {
      if (!word.matches("(\\p{XDigit}{2}){1,8}")) {
        break;
      }
      for (int end = word.length(); end > 0; end -= 2) {
        instructions.put(address++, (byte) Integer.parseInt(word, end - 2, end, 16));
      }
    }
    return true;
  }

  private static <T> boolean keep(T item, List<T> items) {
    return items.size() < MOST_LINES_OF_A_PART && items.add(item);
  }
}
