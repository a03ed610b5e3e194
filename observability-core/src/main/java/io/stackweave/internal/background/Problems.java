package io.stackweave.internal.background;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The last things that went wrong, for the status. Thread-safe. */
public final class Problems {
  private static final int KEPT = 8;

  private final Map<String, String> byTopic = new LinkedHashMap<>();

  public void report(String problem) {
    report(problem, problem);
  }

  /** Replaces the last report on the same topic. */
  public synchronized void report(String topic, String problem) {
    byTopic.remove(topic);
    byTopic.put(topic, problem);
    if (byTopic.size() > KEPT) {
      byTopic.remove(byTopic.keySet().iterator().next());
    }
  }

  /** Oldest first. */
  public synchronized List<String> lines() {
    return List.copyOf(byTopic.values());
  }
}
