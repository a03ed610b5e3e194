package io.stackweave.internal.diagnosis.finding;

import io.stackweave.internal.output.text.Wording;
import java.util.Locale;

/** Figures as a finding spells them. */
public final class Words {
  private Words() {}

  /** As in {@code 42%}, or {@code 0.4%} below one. */
  public static String percent(double share) {
    return String.format(Locale.ROOT, share > 0 && share < 0.01 ? "%.1f%%" : "%.0f%%", 100 * share);
  }

  /** As in {@code 1 thread}, {@code 2.4 threads} or {@code 1,200 threads}. */
  public static String about(double count, String noun) {
    return count < 9.95 && Math.round(10 * count) % 10 != 0
        ? String.format(Locale.ROOT, "%.1f %ss", count, noun)
        : Wording.count(Math.round(count), noun);
  }

  public static String number(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  /** A rough length of time, which may be long. */
  public static String roughly(double seconds) {
    if (seconds < 120) {
      return Math.max(1, Math.round(seconds)) + " s";
    }
    return seconds < 7200
        ? Math.round(seconds / 60) + " minutes"
        : number(Math.round(seconds / 3600)) + " hours";
  }

  /** An argument that a shell takes as it is. */
  public static String argument(String text) {
    return text.matches("[\\w./=:-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }
}
