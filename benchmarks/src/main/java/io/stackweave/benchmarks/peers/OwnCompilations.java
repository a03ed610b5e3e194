package io.stackweave.benchmarks.peers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Pattern;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedMethod;
import jdk.jfr.consumer.RecordingFile;

/** The time that the JIT spends on Stackweave's methods and its libraries', as JFR reports it. */
final class OwnCompilations {
  static final String STACKWEAVE =
      "io\\.stackweave\\.(?!benchmarks)|com\\.sun\\.jna|com\\.github\\.benmanes";

  private final String classes;
  private final Recording recording = new Recording();

  OwnCompilations() {
    this(STACKWEAVE);
  }

  /** Of the classes whose names begin with a match. */
  OwnCompilations(String classes) {
    this.classes = classes;
    recording.enable("jdk.Compilation").withThreshold(Duration.ZERO);
    recording.start();
  }

  /** Makes another JVM leave its compilations in a file when it ends. */
  static String flagToRecordIn(Path file) {
    return "-XX:StartFlightRecording=settings=none,+jdk.Compilation#enabled=true,filename=" + file;
  }

  /** It is elapsed time, so more than CPU time when a compiler waits for a core. */
  static double microsIn(Path file, String classes) throws IOException {
    Pattern own = Pattern.compile(classes);
    return RecordingFile.readAllEvents(file).stream()
        .filter(event -> isOf(own, event))
        .mapToDouble(event -> event.getDuration().toNanos() / 1e3)
        .sum();
  }

  /** Ends the count. */
  double stopMicros() throws IOException {
    Path file = Files.createTempFile("compilations", ".jfr");
    try (recording) {
      recording.stop();
      recording.dump(file);
      return microsIn(file, classes);
    } finally {
      Files.delete(file);
    }
  }

  private static boolean isOf(Pattern classes, RecordedEvent event) {
    RecordedMethod method =
        event.getEventType().getName().equals("jdk.Compilation") ? event.getValue("method") : null;
    return method != null && classes.matcher(method.getType().getName()).lookingAt();
  }
}
