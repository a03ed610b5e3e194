package io.stackweave.internal.bridge;

import io.stackweave.Stackweave;
import io.stackweave.internal.spi.Implementations;
import java.time.Duration;

/** The account of this process's resident memory, for MBeans and the actuator. */
public final class ResidentMemory {
  private ResidentMemory() {}

  /**
   * Takes it, and returns it written out.
   *
   * @param duration for how long to watch it grow; zero for no second look
   * @param format text or json
   */
  public static String report(Stackweave stackweave, Duration duration, String format) {
    return Implementations.<Stackweave>memoryReports().report(stackweave, duration, format);
  }
}
