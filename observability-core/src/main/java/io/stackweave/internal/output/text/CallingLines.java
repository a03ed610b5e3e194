package io.stackweave.internal.output.text;

import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Mapping;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.SourceCodeLocation;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Sums a memory or lock profile by the line that its reader can change. Its leaves are types and
 * calls such as malloc, and the frames next to them are the JDK's or a native library's.
 */
final class CallingLines {
  private static final List<String> JDK = List.of("java.", "javax.", "jdk.", "sun.", "com.sun.");

  /** Parts of a package's name that a library's name may have by chance. */
  private static final List<String> COMMON =
      List.of("com", "org", "net", "java", "jni", "jvm", "lib");

  private CallingLines() {}

  static Map<String, Long> weights(Recording recording) {
    Definitions definitions = recording.definitions();
    Map<Integer, String> lines = new HashMap<>();
    Map<String, Long> weights = new TreeMap<>();
    for (Sample sample : recording.samples()) {
      String line = lines.computeIfAbsent(sample.context(), leaf -> of(definitions.stack(leaf)));
      weights.merge(line, sample.weight(), Long::sum);
    }
    return weights;
  }

  /** Such as {@code app.Orders.load (Orders.java:8) -> java.util.ArrayList.add}. */
  static String of(List<Frame> leafFirst) {
    if (leafFirst.size() == 1) {
      return leafFirst.get(0).name();
    }
    int caller = applicationFrame(leafFirst);
    int callee = caller - 1;
    // What the JVM does between a line and its lock says nothing.
    while (callee > 0
        && !leafFirst.get(callee).kind().isJava()
        && leafFirst.get(caller).kind().isJava()) {
      callee--;
    }
    Frame frame = leafFirst.get(caller);
    String place = Names.place(frame.source());
    return frame.name()
        + (place.isEmpty() ? "" : " (" + place + ")")
        + " -> "
        + leafFirst.get(callee).name();
  }

  /** The innermost Java frame outside the JDK and a library's bindings; else the best there is. */
  private static int applicationFrame(List<Frame> stack) {
    Set<String> libraries = new HashSet<>();
    int fallback = 0;
    for (int at = 1; at < stack.size(); at++) {
      Frame frame = stack.get(at);
      Mapping library = frame.region().mapping();
      if (library != null) {
        libraries.add(library.name().toLowerCase(Locale.ROOT));
      } else if (frame.kind().isJava()
          && frame.source().line() != SourceCodeLocation.NATIVE_METHOD) {
        if (JDK.stream().noneMatch(frame.name()::startsWith) && !binds(frame.name(), libraries)) {
          return at;
        }
        fallback = fallback == 0 ? at : fallback;
      }
    }
    return Math.max(1, fallback);
  }

  /** A native library is named after its Java package, as librocksdbjni.so is after org.rocksdb. */
  private static boolean binds(String method, Set<String> libraries) {
    List<String> parts = List.of(method.split("\\.", -1));
    return parts.subList(0, Math.max(0, parts.size() - 2)).stream()
        .filter(part -> part.length() > 2 && !COMMON.contains(part))
        .anyMatch(part -> libraries.stream().anyMatch(library -> library.contains(part)));
  }
}
