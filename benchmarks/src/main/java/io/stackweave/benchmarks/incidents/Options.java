package io.stackweave.benchmarks.incidents;

import io.stackweave.testing.Jdk;
import io.stackweave.testing.incidents.Incident;
import io.stackweave.testing.incidents.Incidents;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/** The arguments of {@code scripts/incidents}. */
final class Options {
  final List<Incident> incidents = new ArrayList<>();
  Jdk jdk = Jdk.JDK17;
  int jobs = 1;
  boolean peer;
  boolean list;
  boolean hold;

  /** Throws {@link IllegalArgumentException} with the cure. */
  Options(String[] arguments) {
    Deque<String> words = new ArrayDeque<>(List.of(arguments));
    while (!words.isEmpty()) {
      String word = words.remove();
      switch (word) {
        case "--jdk" -> jdk = jdk(number(word, words));
        case "--jobs" -> jobs = number(word, words);
        case "--set" -> incidents.addAll(Incidents.of(value(word, words)));
        case "--peer" -> peer = true;
        case "--list" -> list = true;
        case "--hold" -> hold = true;
        default -> incidents.add(Incidents.named(word));
      }
    }
    if (hold && incidents.size() != 1) {
      throw new IllegalArgumentException("--hold takes the name of one incident");
    }
    if (incidents.isEmpty()) {
      // The held-out set is run only when it is asked for, so that its first score stays apart.
      (list ? Incidents.SETS : List.of("main", "healthy"))
          .forEach(set -> incidents.addAll(Incidents.of(set)));
    }
  }

  private static Jdk jdk(int feature) {
    return Stream.of(Jdk.values())
        .filter(one -> one.feature() == feature && feature >= 17)
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException("--jdk is " + feature + "; allowed: 17, 21, 24, 25"));
  }

  private static int number(String option, Deque<String> words) {
    String value = value(option, words);
    if (!value.matches("[1-9]\\d{0,2}")) {
      throw new IllegalArgumentException(option + " is " + value + "; give a number from 1 on");
    }
    return Integer.parseInt(value);
  }

  private static String value(String option, Deque<String> words) {
    if (words.isEmpty()) {
      throw new IllegalArgumentException(option + " needs a value");
    }
    return words.remove();
  }
}
