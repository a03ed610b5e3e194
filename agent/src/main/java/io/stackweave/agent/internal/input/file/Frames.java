package io.stackweave.agent.internal.input.file;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Mapping;
import io.stackweave.internal.definitions.Region;
import io.stackweave.internal.definitions.SourceCodeLocation;
import io.stackweave.internal.hotspot.code.JavaClass;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Frames from formats that tell less of them than a capture does. */
public final class Frames {
  private static final String GAP = "[gap: ";

  /** The address or number that ends a hidden class's name, before the method's. */
  private static final Pattern HIDDEN =
      Pattern.compile("([/+.]0x\\p{XDigit}+|/\\d+)+(?=\\.[^.]+$)");

  private Frames() {}

  /** A method's name as a capture spells it, which is the same in every process. */
  public static String stableName(String method) {
    String name = HIDDEN.matcher(method).replaceFirst("");
    int dot = Math.max(0, name.lastIndexOf('.'));
    return JavaClass.withoutCounter(name.substring(0, dot)) + name.substring(dot);
  }

  public static Frame java(
      String name, String descriptor, int line, FrameKind kind, boolean inlined) {
    Region region = new Region(name, name + descriptor, null);
    return new Frame(region, new SourceCodeLocation("", line), kind, inlined, -1, 0, 0);
  }

  public static Frame inNativeCode(String name, String library, int line) {
    Region region = new Region(name, name, mapping(library));
    return new Frame(region, new SourceCodeLocation("", line), FrameKind.NATIVE, false, -1, 0, 0);
  }

  /** The gap that a name spells, if it does. */
  public static Optional<Frame> gap(String name) {
    return name.startsWith(GAP) && name.endsWith("]")
        ? Optional.of(Frame.gap(name.substring(GAP.length(), name.length() - 1)))
        : Optional.empty();
  }

  public static @Nullable Mapping mapping(String library) {
    return library.isEmpty() ? null : new Mapping(library, library, "", "", 0, 0, 0);
  }
}
