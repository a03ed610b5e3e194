package io.stackweave.internal.output.analysis;

import io.stackweave.internal.definitions.ClassOrigin.Owner;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Mapping;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Tells whose code a frame ran. */
public final class Code {
  private static final int LIBRARY_PACKAGE_PARTS = 3;

  private Code() {}

  /** A Java method that someone wrote, as opposed to the glue that the JVM makes for a lambda. */
  public static boolean isWrittenJava(Frame frame) {
    return frame.kind().isJava()
        && !frame.name().contains("$$Lambda")
        && !frame.name().startsWith("java.lang.invoke.");
  }

  /** The application's own code, but for the proxies that a framework makes in its name. */
  public static boolean isApplication(Frame frame) {
    return isWrittenJava(frame)
        && owner(frame) == Owner.APPLICATION
        && !frame.source().file().equals("<generated>");
  }

  /** The application's code or a library's. */
  public static boolean isBeyondJdk(Frame frame) {
    return isWrittenJava(frame) && owner(frame) != Owner.JDK;
  }

  /** The code that a report leads with: the application's, or where there is none, a library's. */
  public static Predicate<Frame> leading(Definitions definitions) {
    return definitions.frames().stream().anyMatch(Code::isApplication)
        ? Code::isApplication
        : Code::isBeyondJdk;
  }

  /**
   * Whose a Java method is. If its capture does not tell, all but the JDK's is the application's.
   */
  public static Owner owner(Frame frame) {
    Owner owner = frame.origin().owner();
    if (owner != Owner.UNKNOWN) {
      return owner;
    }
    return JdkPackages.has(packageOf(frame)) ? Owner.JDK : Owner.APPLICATION;
  }

  /** Whether it is a function with a symbol, and not just a place in a library. */
  public static boolean isNamed(Frame frame) {
    return frame.kind() != FrameKind.GAP
        && !(frame.kind() == FrameKind.NATIVE && frame.name().contains("+0x"));
  }

  /** The file name of a native library, or empty. */
  public static String module(Frame frame) {
    Mapping module = frame.region().mapping();
    return module == null ? "" : module.name();
  }

  /** A Java method's package, or empty. */
  public static String packageOf(Frame frame) {
    int classEnd = frame.kind().isJava() ? frame.name().lastIndexOf('.') : -1;
    return frame.name().substring(0, Math.max(0, frame.name().lastIndexOf('.', classEnd - 1)));
  }

  /**
   * A native library, or {@code Java: } and the start of the package. It is empty for a stub or a
   * gap, which count for their caller's.
   */
  public static String library(Frame frame) {
    if (frame.kind() == FrameKind.NATIVE || frame.kind() == FrameKind.KERNEL) {
      return module(frame).isEmpty() ? "native code" : module(frame);
    }
    if (!frame.kind().isJava()) {
      return "";
    }
    if (owner(frame) == Owner.JDK) {
      return "Java: JDK";
    }
    String whole = packageOf(frame);
    int end = -1;
    for (int part = 0; part < LIBRARY_PACKAGE_PARTS && end < whole.length(); part++) {
      int dot = whole.indexOf('.', end + 1);
      end = dot < 0 ? whole.length() : dot;
    }
    return "Java: " + (whole.isEmpty() ? "no package" : whole.substring(0, end));
  }

  /** The name without a Java method's package. */
  public static String shortName(Frame frame) {
    int length = packageOf(frame).length();
    return frame.name().substring(length == 0 ? 0 : length + 1);
  }

  /** Apart, since only a file that tells no origins needs it. */
  private static final class JdkPackages {
    private static final Pattern RESERVED = Pattern.compile("(java|jdk|sun)\\.");
    private static final Set<String> OF_THIS_JDK =
        ModuleLayer.boot().modules().stream()
            .filter(module -> RESERVED.matcher(module.getName()).lookingAt())
            .flatMap(module -> module.getPackages().stream())
            .collect(Collectors.toSet());

    static boolean has(String name) {
      return OF_THIS_JDK.contains(name) || RESERVED.matcher(name).lookingAt();
    }
  }
}
