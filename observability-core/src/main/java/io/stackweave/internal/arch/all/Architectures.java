package io.stackweave.internal.arch.all;

import io.stackweave.internal.arch.Architecture;
import io.stackweave.internal.arch.aarch64.A64Architecture;
import io.stackweave.internal.arch.x86_64.X86Architecture;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Chooses the processor. No other Java code names one. */
public final class Architectures {
  private static final List<Architecture> ALL =
      List.of(new X86Architecture(), new A64Architecture());

  private Architectures() {}

  /**
   * The one that this JVM runs on.
   *
   * @throws IllegalStateException if Stackweave does not run here
   */
  public static Architecture ofThisProcess() {
    String system = System.getProperty("os.name");
    String processor = System.getProperty("os.arch");
    Optional<Architecture> found = named(processor.equals("amd64") ? "x86-64" : processor);
    if (found.isEmpty() || !system.equals("Linux")) {
      throw new IllegalStateException(
          "This is "
              + system
              + " on "
              + processor
              + "; Stackweave needs Linux on "
              + names()
              + ".");
    }
    return found.get();
  }

  /** The one that an ELF header's {@code e_machine} stands for. */
  public static Optional<Architecture> ofElfMachine(int machine) {
    for (Architecture architecture : ALL) {
      if (architecture.elfMachine() == machine) {
        return Optional.of(architecture);
      }
    }
    return Optional.empty();
  }

  /** The one with this {@link Architecture#name}. */
  public static Optional<Architecture> named(String name) {
    for (Architecture architecture : ALL) {
      if (architecture.name().equals(name)) {
        return Optional.of(architecture);
      }
    }
    return Optional.empty();
  }

  /** The one of saved data from the first release, which knew no other and so does not name it. */
  public static Architecture ofFirstRelease() {
    return ALL.get(0);
  }

  /** All names, for a message. */
  public static String names() {
    return ALL.stream().map(Architecture::name).collect(Collectors.joining(" or "));
  }
}
