package io.stackweave.outside;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.CaptureOptions;
import io.stackweave.Settings;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.outside.Outside;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.NativeLibraries;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;

/** A running outside/Subject.java, and the ways to read it. */
public final class Subject implements AutoCloseable {
  public static final String LONG_NAME = "Größenprüfung-注文処理-😀-worker";

  /** Without debug files, which would take most of the time. */
  public static final Settings SETTINGS = Settings.empty().with("symbols.path", "/nonexistent");

  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final Path SOURCES = Path.of("target", "test-classes", "outside").toAbsolutePath();
  private static final Path CLASSES = compile();

  public final Child child;
  public final long pid;

  /** A wrapper in front of the JVM either becomes it, or has it as its only descendant. */
  public Subject(Command command) {
    child = command.start();
    try {
      child.awaitOutput("READY");
    } catch (AssertionError e) {
      child.close();
      throw e;
    }
    pid = child.process().descendants().findFirst().orElse(child.process().toHandle()).pid();
  }

  public static Subject start(Path home, String... flags) {
    return new Subject(command(home, "Subject", flags).with(library()));
  }

  /** Starts one of the Java 8 programs in the resources, small enough for a quick core file. */
  public static Command command(Path home, String main, String... flags) {
    return Command.of(home.resolve("bin/java"), "-Xmx32m", "-XX:ReservedCodeCacheSize=16m")
        .with("-XX:CompressedClassSpaceSize=16m", "-XX:ErrorFile=/dev/null")
        .with((Object[]) flags)
        .with("-cp", CLASSES, main)
        .env("MALLOC_ARENA_MAX", 1);
  }

  public static Path library() {
    return NativeLibraries.build("outside/subject.c", "libsubject.so");
  }

  /** The line of Subject.java that ends with a comment. */
  public static int lineOf(String comment) throws IOException {
    List<String> lines = Files.readAllLines(SOURCES.resolve("Subject.java"));
    return 1 + lines.indexOf(lines.stream().filter(line -> line.endsWith(comment)).findAny().get());
  }

  public void tell(String line) throws IOException {
    OutputStream in = child.process().getOutputStream();
    in.write((line + "\n").getBytes(StandardCharsets.UTF_8));
    in.flush();
  }

  public void order(String line) throws IOException {
    tell(line);
    child.awaitOutput("DONE " + Pattern.quote(line));
  }

  public void signal(String name) {
    Command.of("bash", "-c", "kill -" + name + " " + pid).run();
  }

  public Outside open() throws IOException {
    return Outside.ofProcess(pid, SETTINGS);
  }

  /** Takes dumps until one passes a test, since threads take their time to get into place. */
  public Dump dumpWhen(Predicate<Dump> ready) throws IOException, InterruptedException {
    try (Outside outside = open()) {
      for (long end = System.nanoTime() + PATIENCE.toNanos(); ; Thread.sleep(50)) {
        Dump dump = new Dump(outside.dump(""));
        if (ready.test(dump)) {
          return dump;
        }
        assertThat(System.nanoTime()).as(dump::text).isLessThan(end);
      }
    }
  }

  /** A dump in which every thread has reached the place where it stays. */
  public Dump settledDump() throws IOException, InterruptedException {
    return dumpWhen(Dump::isSettled);
  }

  public Recording profile(String options) throws IOException {
    try (Outside outside = open()) {
      return outside.profile(CaptureOptions.parse(options), () -> false);
    }
  }

  @Override
  public void close() {
    child.close();
  }

  private static Path compile() {
    Path classes = Path.of("target", "fixtures", "outside").toAbsolutePath();
    classes.toFile().mkdirs();
    String[] arguments = {
      "--release",
      "8",
      "-Xlint:-options",
      "-proc:none",
      "-encoding",
      "UTF-8",
      "-d",
      classes + "",
      SOURCES + "/Subject.java",
      SOURCES + "/GraphHost.java"
    };
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments)).isZero();
    return classes;
  }
}
