package io.stackweave.agent.internal.input.dump;

import io.stackweave.agent.internal.input.file.Frames;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Region;
import io.stackweave.internal.definitions.SourceCodeLocation;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the frames of dumps. Equal lines share one frame, since pools repeat them. */
final class FrameText {
  private static final Pattern JAVA = Pattern.compile("(\\S+\\..+)\\(([^()]*)\\)");
  private static final Pattern PLACE = Pattern.compile("(.*):(\\d{1,9})");
  private static final Pattern NATIVE =
      Pattern.compile("native (.+?)(?: \\((?:([^()]*), )?([^()]*)\\))?( \\[inlined])?");
  private static final Pattern KERNEL = Pattern.compile("kernel (.+?)(?: \\((\\[[^()]*])\\))?");

  private final Map<String, Frame> known = new HashMap<>();

  /**
   * As in {@code java.base/java.lang.Thread.run(Thread.java:8)} or {@code
   * java.lang.Thread.run(java.base@17/Thread.java:8)}; null for any other text.
   */
  @Nullable Frame java(String text) {
    return known.computeIfAbsent(text, FrameText::parseJava);
  }

  /** A line of our own text that is no Java frame; null for any other line. */
  @Nullable Frame other(String line) {
    if (line.startsWith("stub ")) {
      return Frame.stub(line.substring("stub ".length()));
    }
    Matcher kernel = KERNEL.matcher(line);
    if (kernel.matches()) {
      return Frame.kernel(kernel.group(1), kernel.group(2) == null ? "" : kernel.group(2));
    }
    return line.startsWith("native ")
        ? known.computeIfAbsent(line, FrameText::parseNative)
        : Frames.gap(line).orElse(null);
  }

  private static @Nullable Frame parseJava(String text) {
    Matcher parts = JAVA.matcher(text);
    if (!parts.matches()) {
      return null;
    }
    String name = Frames.stableName(parts.group(1));
    String place = parts.group(2).substring(parts.group(2).lastIndexOf('/') + 1);
    SourceCodeLocation source =
        switch (place) {
          case "Native Method" -> new SourceCodeLocation("", SourceCodeLocation.NATIVE_METHOD);
          case "Unknown Source" -> SourceCodeLocation.UNKNOWN;
          default -> source(place);
        };
    Region region = Region.named(name.substring(name.lastIndexOf('/') + 1));
    return new Frame(region, source, FrameKind.COMPILED, false, -1, 0, 0);
  }

  private static @Nullable Frame parseNative(String line) {
    Matcher parts = NATIVE.matcher(line);
    if (!parts.matches()) {
      return null;
    }
    String name = parts.group(1);
    String place = parts.group(2) == null ? "" : parts.group(2);
    String library = parts.group(3) == null ? "" : parts.group(3);
    if (name.contains("+0x")) {
      place = library;
      library = name.substring(0, name.lastIndexOf("+0x"));
    }
    Region region = new Region(name, name, Frames.mapping(library));
    return new Frame(region, source(place), FrameKind.NATIVE, parts.group(4) != null, -1, 0, 0);
  }

  private static SourceCodeLocation source(String place) {
    Matcher parts = PLACE.matcher(place);
    return parts.matches()
        ? new SourceCodeLocation(parts.group(1), Integer.parseInt(parts.group(2)))
        : new SourceCodeLocation(place, 0);
  }
}
