package io.stackweave.agent.internal.attach;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.stackweave.agent.internal.control.LinuxProcess;
import java.io.IOException;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * Asks a JVM to compile Stackweave's own classes with C1 alone. C2's work on them would cost more
 * than all the sampling of an ordinary profile, and would delay the application's own compilations.
 * The directive matches no class of the application.
 */
final class JitAdvice {
  private static final String DIRECTIVE =
      """
      {match: ["io/stackweave/internal/*.*", "io/stackweave/agent/internal/*.*"],
       c2: {Exclude: true}}
      """;

  private JitAdvice() {}

  /** Does nothing where the JVM has no C1, or where Stackweave may sample for long. */
  static void give(LinuxProcess process, RoomCheck.Jcmd jcmd, String options) throws IOException {
    String flags = jcmd.run("VM.flags");
    if (Stream.of("-TieredCompilation", "CompilationMode", "JVMCI").anyMatch(flags::contains)
        || options.toLowerCase(Locale.ROOT).contains("continuous")
        || process.libraries().stream().anyMatch(path -> path.contains("libstackweave"))) {
      return;
    }
    try (GuestFile file =
        GuestFile.into(
            process.resolve("/"), ".json", out -> out.write(DIRECTIVE.getBytes(UTF_8)))) {
      jcmd.run("Compiler.directives_add " + file.path());
    } catch (IOException refused) {
      // It only costs that JVM some more CPU.
    }
  }
}
