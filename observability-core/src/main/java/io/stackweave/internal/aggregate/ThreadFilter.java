package io.stackweave.internal.aggregate;

import io.stackweave.internal.definitions.Globs;
import java.util.ArrayList;
import java.util.List;

/**
 * Picks threads by comma-separated globs, in which {@code *} is any text and {@code ?} any one
 * character.
 */
public final class ThreadFilter {
  private final List<String> globs = new ArrayList<>();

  public ThreadFilter(String text) {
    for (String glob : text.replace('\r', ',').replace('\n', ',').split(",", -1)) {
      if (!glob.isBlank()) {
        globs.add(glob.strip());
      }
    }
  }

  public boolean takesAll() {
    return globs.isEmpty();
  }

  /** It runs for each sample, so it makes no stream and no iterator. */
  public boolean takes(String name) {
    for (int i = 0; i < globs.size(); i++) {
      if (Globs.matches(globs.get(i), name.strip())) {
        return true;
      }
    }
    return takesAll();
  }
}
