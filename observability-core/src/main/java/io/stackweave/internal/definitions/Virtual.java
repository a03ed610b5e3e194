package io.stackweave.internal.definitions;

import java.util.HashMap;
import java.util.Map;

/**
 * What is known of a virtual thread besides its stack. It is kept in {@link Location#properties()}.
 * Unknown text is empty.
 *
 * @param carrier the name of the platform thread that a snapshot found it on
 * @param pinnedBy why it cannot leave that carrier while it waits, with the frame that is the cause
 */
public record Virtual(String carrier, String pinnedBy) {
  /** The name of every virtual thread that has none. */
  public static final String UNNAMED = "(unnamed virtual threads)";

  /** The name of a row that threads with unlike names share. */
  public static final String OTHERS = "(other virtual threads)";

  /** On no carrier, or in a profile. */
  public static final Virtual PLAIN = new Virtual("", "");

  static final String MARK = "virtual";
  private static final String CARRIER = "virtual.carrier";
  private static final String PINNED_BY = "virtual.pinned-by";
  private static final int PRIORITY = Thread.NORM_PRIORITY;

  public static Virtual of(Location thread) {
    return new Virtual(
        thread.properties().getOrDefault(CARRIER, ""),
        thread.properties().getOrDefault(PINNED_BY, ""));
  }

  /** The name of the row that a thread shares with its like: {@code job-*} for {@code job-17}. */
  public static String sharedName(String name) {
    char[] letters = name.toCharArray();
    return name.isEmpty() ? UNNAMED : new String(letters, 0, starNumbers(letters));
  }

  /** Whether {@link #sharedName} gives this for a name. It makes no string. */
  public static boolean hasSharedName(String name, String shared) {
    int length = 0;
    boolean inNumber = false;
    for (int at = 0; at < name.length(); at++) {
      char letter = name.charAt(at);
      boolean digit = Character.isDigit(letter);
      if ((!digit || !inNumber)
          && (length == shared.length() || shared.charAt(length++) != (digit ? '*' : letter))) {
        return false;
      }
      inNumber = digit;
    }
    return name.isEmpty() ? shared.equals(UNNAMED) : length == shared.length();
  }

  /** Returns the new length. */
  private static int starNumbers(char[] letters) {
    int length = 0;
    boolean inNumber = false;
    for (char letter : letters) {
      boolean digit = Character.isDigit(letter);
      if (!digit || !inNumber) {
        letters[length++] = digit ? '*' : letter;
      }
      inNumber = digit;
    }
    return length;
  }

  /**
   * Whether a sample is of waiting virtual threads in a profile. Its weight then counts threads at
   * one instant, and is no stretch of time.
   */
  public static boolean isUnmounted(Sample sample, Location location) {
    return location.isVirtual() && sample.virtualThreadId() == 0;
  }

  /** The id 0 makes a row that several threads share. */
  public Location toLocation(String name, int tid, long id) {
    Map<String, String> properties =
        new HashMap<>(Map.of(MARK, "true", CARRIER, carrier, PINNED_BY, pinnedBy));
    properties.values().removeIf(String::isEmpty);
    return new Location(name.isEmpty() ? UNNAMED : name, tid, id, true, PRIORITY, -1, properties);
  }
}
