package io.stackweave.internal.output.analysis;

import java.util.regex.Pattern;

/** Tells a thread's pool by its name. */
public final class Pools {
  /** The last number, unless it is part of a word, as in {@code G1 Service}. */
  private static final Pattern SERIAL =
      Pattern.compile("(?<!\\d)\\d++$|(?<![\\p{L}\\d])\\d++(?=[^\\p{L}\\d]\\D*+$)");

  private Pools() {}

  /** The name with a star for its serial number: {@code pool-1-thread-*}. */
  public static String of(String threadName) {
    return SERIAL.matcher(threadName).replaceFirst("*");
  }
}
