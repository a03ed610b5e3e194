package io.stackweave.internal.output.text;

import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Mapping;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.SourceCodeLocation;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Sums a memory or lock profile by the line that its reader can change. Its leaves are types and
 * calls such as malloc, and the frames next to them are the JDK's or a native library's.
 */
final class CallingLines {
  private static final List<String> JDK = List.of("java.", "javax.", "jdk.", "sun.", "com.sun.");

  /** Parts of a package's name that a library's name may have by chance. */
  private static final List<String> COMMON = List.of("com", "org", "net", "java", "jni", "lib");

  private CallingLines() {}

  static Map<String, Long> weights(Recording recording) {
    Definitions definitions = recording.definitions();
    Map<Integer, String> lines = new HashMap<>();
    Map<String, Long> weights = new HashMap<>();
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
    SourceCodeLocation source = frame.source();
    String file = source.file().substring(source.file().lastIndexOf('/') + 1);
    return frame.name()
        + (source.line() > 0 ? " (" + file + ":" + source.line() + ")" : "")
        + " -> "
        + leafFirst.get(callee).name();
  }

  /** The innermost Java frame outside the JDK and a library's bindings; else the best there is. */
  private static int applicationFrame(List<Frame> stack) {
    String bindings = "";
    int fallback = 1;
    boolean fallbackIsJava = false;
    for (int at = 1; at < stack.size(); at++) {
      Frame frame = stack.get(at);
      if (!frame.kind().isJava()) {
        continue;
      }
      if (frame.source().line() == SourceCodeLocation.NATIVE_METHOD) {
        bindings = bindingsPackage(frame.name(), stack.get(at - 1));
      } else if (!isJdks(frame.name())
          && (bindings.isEmpty() || !frame.name().startsWith(bindings))) {
        return at;
      } else if (!fallbackIsJava) {
        fallback = at;
        fallbackIsJava = true;
      }
    }
    return fallback;
  }

  private static boolean isJdks(String method) {
    return JDK.stream().anyMatch(method::startsWith);
  }

  /** A JNI library is named after its Java package, as librocksdbjni.so is after org.rocksdb. */
  private static String bindingsPackage(String nativeMethod, Frame called) {
    Mapping library = called.kind() == FrameKind.NATIVE ? called.region().mapping() : null;
    String[] parts = nativeMethod.split("\\.", -1);
    StringBuilder prefix = new StringBuilder();
    for (int i = 0; library != null && i < parts.length - 2; i++) {
      prefix.append(parts[i]).append('.');
      if (parts[i].length() > 2
          && !COMMON.contains(parts[i])
          && library.name().toLowerCase(Locale.ROOT).contains(parts[i])) {
        return prefix.toString();
      }
    }
    return "";
  }
}
