package io.stackweave.internal.definitions.properties;

import io.stackweave.internal.definitions.Header;
import java.util.Map;
import java.util.Optional;

/**
 * How many threads or descriptors the kernel counted at the start and the end of a {@code
 * thread-live} or {@code fd-live} capture. A pool that replaces its members has samples and no
 * growth. It is kept in {@link Header#properties()}.
 */
public record Growth(long before, long after) {
  private static final String BEFORE = "growth.before";
  private static final String AFTER = "growth.after";

  public static Optional<Growth> of(Header header) {
    return header.properties().containsKey(AFTER)
        ? Optional.of(
            new Growth(
                Descriptors.number(header.property(BEFORE)),
                Descriptors.number(header.property(AFTER))))
        : Optional.empty();
  }

  public long net() {
    return after - before;
  }

  public Map<String, String> toProperties() {
    return Map.of(BEFORE, Long.toString(before), AFTER, Long.toString(after));
  }
}
