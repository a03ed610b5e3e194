package io.stackweave.agent.internal.input.dump;

import io.stackweave.internal.definitions.ThreadState;
import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the line that begins a thread. Its name is not escaped, and may hold quotes. */
final class ThreadHeaders {
  private static final Pattern JSTACK =
      Pattern.compile(
          "\"(.*)\"\\s+((?:#\\d+|daemon|prio=|os_prio=|cpu=|nid=|tid=|runnable|waiting |in"
              + " Object|unknown state)[^\"]*)",
          Pattern.DOTALL);

  /** The text of {@code jcmd Thread.dump_to_file}. */
  private static final Pattern PLAIN =
      Pattern.compile(
          "#(\\d{1,18}) \"(.*)\"( virtual)?(?: ([A-Z_]+) \\d{4}-\\S+)?", Pattern.DOTALL);

  private static final Pattern JAVA_ID = Pattern.compile("^ #(\\d{1,18})\\b");
  private static final Pattern PRIORITY = Pattern.compile("\\bprio=(\\d{1,2})\\b");
  private static final Pattern CPU = Pattern.compile("\\bcpu=(\\d{1,12}(?:[.,]\\d{1,6})?)ms");
  private static final Pattern TID = Pattern.compile("\\bnid=(0x\\p{XDigit}{1,7}|\\d{1,9})\\b");

  private ThreadHeaders() {}

  /** Null for any other line. Only in our own text may a thread have no id at all. */
  static @Nullable SavedThread read(String line, boolean ours) {
    Matcher plain = PLAIN.matcher(line);
    if (plain.matches()) {
      SavedThread thread = new SavedThread(plain.group(2));
      thread.javaId = Long.parseLong(plain.group(1));
      thread.virtual = plain.group(3) != null;
      thread.setState(String.valueOf(plain.group(4)));
      return thread;
    }
    Matcher jstack = JSTACK.matcher(line);
    if (!jstack.matches()
        || !(ours || jstack.group(2).startsWith("#") || jstack.group(2).contains("id="))) {
      return null;
    }
    String rest = " " + jstack.group(2) + " ";
    SavedThread thread = new SavedThread(jstack.group(1));
    thread.javaId = Long.parseLong(find(JAVA_ID, rest, "0"));
    thread.priority = Integer.parseInt(find(PRIORITY, rest, "0"));
    thread.tid = Integer.decode(find(TID, rest, "0").replaceFirst("^0+(?=\\d)", ""));
    thread.daemon = rest.contains("daemon ");
    thread.virtual = rest.contains(" virtual ");
    // The JVM writes this with the decimal mark of its locale.
    String millis = find(CPU, rest, "").replace(',', '.');
    thread.cpuNanos = millis.isEmpty() ? -1 : new BigDecimal(millis).movePointRight(6).longValue();
    // All that a thread outside Java has; a Java thread's next line knows better.
    if (rest.contains(" runnable ")) {
      thread.state = ThreadState.RUNNABLE;
    } else if (rest.contains(" waiting for monitor entry")) {
      thread.state = ThreadState.BLOCKED;
    } else if (rest.contains(" waiting on condition") || rest.contains(" in Object.wait()")) {
      thread.state = ThreadState.WAITING;
    }
    return thread;
  }

  private static String find(Pattern pattern, String text, String fallback) {
    Matcher found = pattern.matcher(text);
    return found.find() ? found.group(1) : fallback;
  }
}
