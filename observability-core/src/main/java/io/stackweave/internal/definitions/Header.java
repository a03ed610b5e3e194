package io.stackweave.internal.definitions;

import io.stackweave.Event;
import java.util.List;

/**
 * What a capture says of itself.
 *
 * @param startNanos since the epoch. Every sample lies from here to before the duration's end.
 * @param lost the weight of the samples that could not be recorded
 * @param processCpuNanos the CPU time that the process used during a CPU profile; otherwise -1
 * @param reason why it was taken, or empty
 * @param notes what a reader should know about its limits
 * @param vm the JVM's name and version
 */
public record Header(
    long id,
    InterruptGenerator generator,
    long startNanos,
    long durationNanos,
    long lost,
    long processCpuNanos,
    String reason,
    List<String> notes,
    String host,
    long pid,
    String vm) {
  public Header {
    notes = List.copyOf(notes);
  }

  public Event event() {
    return generator.event();
  }
}
