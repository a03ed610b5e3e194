package io.stackweave.internal.resident.account;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The change between two accounts of one process. Amounts are negative where it shrank. */
public record Growth(MemoryAccount before, MemoryAccount after) {
  /** Compiling and collecting move a part by less than this all the time. */
  private static final long NOTABLE_BYTES = 1 << 20;

  /** Beside the part that grows most, one that grows by less than this share is not named. */
  private static final int NOTABLE_SHARE = 5;

  public Duration duration() {
    return Duration.between(before.time(), after.time());
  }

  public long residentBytes() {
    return after.residentBytes() - before.residentBytes();
  }

  public long bytes(Part part) {
    return after.bytes(part) - before.bytes(part);
  }

  /** The parts that grew notably, the one that grew most first. */
  public List<Part> growing() {
    List<Part> parts =
        Stream.of(Part.values())
            .filter(part -> part != Part.JAVA_HEAP_ALIASES && bytes(part) >= NOTABLE_BYTES)
            .sorted(Comparator.comparingLong(this::bytes).reversed())
            .toList();
    // A heap that is still filling must not hide a leak beside it.
    long most =
        parts.stream()
            .filter(part -> part != Part.JAVA_HEAP)
            .mapToLong(this::bytes)
            .max()
            .orElse(0);
    return parts.stream().filter(part -> bytes(part) >= most / NOTABLE_SHARE).toList();
  }
}
