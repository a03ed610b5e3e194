package io.stackweave.examples.leaks;

import java.util.HashMap;
import java.util.Map;

/** The leak on the Java heap: a session is never taken out of the map. */
final class Sessions {
  private final Map<String, byte[]> states = new HashMap<>();

  void open(String visitor) {
    states.putIfAbsent(visitor, new byte[32 * 1024]);
  }
}
