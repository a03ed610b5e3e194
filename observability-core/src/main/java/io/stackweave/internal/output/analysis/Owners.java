package io.stackweave.internal.output.analysis;

import io.stackweave.internal.definitions.ClassOrigin;
import io.stackweave.internal.definitions.ClassOrigin.Owner;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Globs;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Packages;
import io.stackweave.internal.definitions.Recording;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Settles which code is the application's, from what all of a capture's classes tell together. */
public final class Owners {
  /** Parts of a package's name that a native library's name may have by chance. */
  private static final List<String> COMMON =
      List.of("com", "org", "net", "java", "jni", "jvm", "lib");

  /**
   * Whether the application is packed for a launcher or a server, whose main class is not its own.
   */
  private final boolean packed;

  /** By root package. One class of the application makes its project's other jars count too. */
  private final Map<String, Owner> projects = new HashMap<>();

  private final Set<String> nativeLibraries = new HashSet<>();

  private Owners(List<Frame> frames) {
    packed = frames.stream().anyMatch(Owners::isPacked);
    for (Frame frame : frames) {
      Owner owner = byItself(frame);
      if (owner == Owner.APPLICATION) {
        projects.put(rootOf(frame), owner);
      } else if (owner == Owner.LIBRARY) {
        projects.putIfAbsent(rootOf(frame), owner);
      } else if (!frame.kind().isJava()) {
        nativeLibraries.add(Code.module(frame).toLowerCase(Locale.ROOT));
      }
    }
  }

  /**
   * The recording with each frame's owner as reports take it. The packages in its header decide.
   */
  public static Recording settle(Recording recording) {
    List<Frame> frames = recording.definitions().frames();
    List<String> named = namesIn(recording.header().property(Header.APPLICATION));
    Function<Frame, Owner> owners =
        named.isEmpty() ? new Owners(frames)::ownerOf : frame -> asNamed(frame, named);
    List<Frame> settled = new ArrayList<>(frames);
    for (int id = 0; id < frames.size(); id++) {
      Frame frame = frames.get(id);
      Owner owner = frame.kind().isJava() ? owners.apply(frame) : null;
      if (owner != null && owner != Code.owner(frame)) {
        settled.set(id, frame.withOrigin(new ClassOrigin(owner, frame.origin().source())));
      }
    }
    return settled.equals(frames)
        ? recording
        : new Recording(
            recording.header(),
            recording.definitions().withFrames(settled),
            recording.samples(),
            recording.vitals());
  }

  /** Reads packages, classes and jars, with commas between, as in {@code com.shop, shop-*.jar}. */
  public static List<String> namesIn(String list) {
    return Stream.of(list.split("[,\\s]+", -1))
        .map(name -> name.replace('/', '.').replaceFirst("\\.\\**$", ""))
        .filter(name -> !name.isEmpty())
        .toList();
  }

  private static Owner asNamed(Frame frame, List<String> names) {
    String source = frame.origin().source();
    for (String name : names) {
      if (Globs.matches(name + ".*", frame.name())
          || Globs.matches(name + "$*", frame.name())
          || (name.endsWith(".jar")
              && Globs.matches(name, source.substring(source.lastIndexOf('/') + 1)))) {
        return Owner.APPLICATION;
      }
    }
    return Code.owner(frame) == Owner.JDK ? Owner.JDK : Owner.LIBRARY;
  }

  private Owner ownerOf(Frame frame) {
    Owner owner = Code.owner(frame);
    if (owner == Owner.JDK) {
      return owner;
    }
    Owner project = projects.get(rootOf(frame));
    return project != null ? project : bindsNativeLibrary(frame) ? Owner.LIBRARY : owner;
  }

  private Owner byItself(Frame frame) {
    Owner owner = frame.origin().owner();
    // A fat jar's main class is Spring Boot's launcher, whose root package its libraries share.
    boolean launches =
        (packed && !isPacked(frame))
            || (isPacked(frame) && rootOf(frame).equals("org.springframework.boot"));
    return owner == Owner.APPLICATION && launches ? Owner.LIBRARY : owner;
  }

  /** A native library is named after its Java package, as librocksdbjni.so is after org.rocksdb. */
  private boolean bindsNativeLibrary(Frame frame) {
    for (String part : Code.packageOf(frame).split("\\.", -1)) {
      if (part.length() > 2
          && !COMMON.contains(part)
          && nativeLibraries.stream().anyMatch(library -> library.contains(part))) {
        return true;
      }
    }
    return false;
  }

  private static boolean isPacked(Frame frame) {
    return frame.origin().source().contains("-INF/");
  }

  private static String rootOf(Frame frame) {
    return Packages.root(Code.packageOf(frame));
  }
}
