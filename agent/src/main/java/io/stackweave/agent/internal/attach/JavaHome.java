package io.stackweave.agent.internal.attach;

import io.stackweave.agent.internal.control.LinuxProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The Java runtime of a process, as its {@code release} file describes it. */
public final class JavaHome {
  private final String release;

  private JavaHome(String release) {
    this.release = release;
  }

  /** Empty if none of the process's libraries is a JVM. */
  public static Optional<JavaHome> of(LinuxProcess process, List<String> libraries) {
    return libraries.stream()
        .filter(path -> path.endsWith("/libjvm.so"))
        .findFirst()
        .map(libjvm -> new JavaHome(release(process, libjvm)));
  }

  public Optional<String> version() {
    return field("JAVA_VERSION").filter(version -> version.matches("[\\w.]+"));
  }

  /** False also if the runtime does not list its modules. */
  boolean lacks(String module) {
    return field("MODULES")
        .filter(all -> !List.of(all.split(" ", -1)).contains(module))
        .isPresent();
  }

  private Optional<String> field(String name) {
    Matcher field = Pattern.compile("(?m)^" + name + "=\"([^\"]*)").matcher(release);
    return field.find() ? Optional.of(field.group(1)) : Optional.empty();
  }

  /** The library is {@code lib/server/libjvm.so}; in JDK 8, two folders further down. */
  private static String release(LinuxProcess process, String libjvm) {
    for (String way : List.of("../../../release", "../../../../../release")) {
      Path file = process.resolve(Path.of(libjvm, way).normalize().toString());
      try {
        if (Files.isRegularFile(file) && Files.size(file) < 1 << 16) {
          return Files.readString(file);
        }
      } catch (IOException unreadable) {
        // The JVM itself is asked for what matters.
      }
    }
    return "";
  }
}
