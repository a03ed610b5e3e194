package io.stackweave.agent.internal.input.dump;

import io.stackweave.internal.definitions.properties.Waits.Kind;
import io.stackweave.internal.definitions.properties.Waits.Lock;
import io.stackweave.internal.definitions.properties.Waits.Owner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the ways in which dumps spell locks. */
final class Locks {
  private static final Pattern BY_ADDRESS = Pattern.compile("<0x(\\p{XDigit}{1,16})> \\(a (.*)\\)");
  private static final Pattern BY_HASH = Pattern.compile("<?(.+)@(\\p{XDigit}{1,16})>?");
  private static final Pattern LINE =
      Pattern.compile("- ?([a-z -]*(?:wait\\(\\))?) *(<.*?)(?:, owner #(\\d{1,18}))?");
  private static final Pattern HAS_AN_OWNER = Pattern.compile(".*Lock\\$\\w*Sync");

  private static final String FOR_CLASS = "- waiting on the Class initialization monitor for ";

  private Locks() {}

  /** Takes a line such as {@code - locked <0x7f00> (a app.Cache)}, and ignores any other. */
  static void readLine(String line, SavedThread thread) {
    if (line.startsWith(FOR_CLASS)) {
      thread.awaited = ofClass(line.substring(FOR_CLASS.length()));
    }
    Matcher parts = LINE.matcher(line);
    if (!parts.matches()) {
      return;
    }
    String object = parts.group(2);
    switch (parts.group(1).strip()) {
      case "locked" -> addLocked(of(Kind.MONITOR, object), thread);
      case "" -> addLocked(of(Kind.SYNCHRONIZER, object), thread);
      case "waiting to lock" -> thread.awaited = of(Kind.MONITOR, object);
      // JDK 11 says "re-lock" of a thread that still waits, too. The thread's state tells.
      case "waiting on", "waiting to re-lock in wait()" -> thread.awaited = of(Kind.OBJECT, object);
      case "parking to wait for" -> thread.awaited = parkedOn(object);
      default -> {}
    }
    if (parts.group(3) != null) {
      thread.namedOwner = new Owner(0, Long.parseLong(parts.group(3)), "");
    }
  }

  static void addLocked(@Nullable Lock lock, SavedThread thread) {
    if (lock != null) {
      thread.locked.add(lock);
    }
  }

  /** Null if the text names no object. */
  static @Nullable Lock of(Kind kind, String text) {
    Matcher parts = BY_ADDRESS.matcher(text);
    if (parts.matches()) {
      return new Lock(kind, Long.parseUnsignedLong(parts.group(1), 16), parts.group(2));
    }
    parts = BY_HASH.matcher(text);
    return parts.matches()
        ? new Lock(kind, Long.parseUnsignedLong(parts.group(2), 16), parts.group(1))
        : null;
  }

  static @Nullable Lock parkedOn(String text) {
    Lock object = of(Kind.OBJECT, text);
    return object != null && HAS_AN_OWNER.matcher(object.className()).matches()
        ? as(Kind.SYNCHRONIZER, object)
        : object;
  }

  /** A dump has no address for it, and no output shows one. */
  static Lock ofClass(String name) {
    return new Lock(Kind.CLASS_INIT, 1, name);
  }

  static Lock as(Kind kind, Lock lock) {
    return new Lock(kind, lock.id(), lock.className());
  }
}
