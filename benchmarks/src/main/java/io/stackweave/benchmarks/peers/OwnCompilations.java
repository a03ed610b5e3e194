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
  private final Pattern own;
  private final Recording recording = new Recording();

  OwnCompilations() {
    this("io\\.stackweave\\.(?!benchmarks)|com\\.sun\\.jna|com\\.github\\.benmanes");
  }

  /** Of the classes whose names begin with a match. */
  OwnCompilations(String classes) {
    own = Pattern.compile(classes);
    recording.enable("jdk.Compilation").withThreshold(Duration.ZERO);
    recording.start();
  }

  /** Ends the count. It is elapsed time, so more than CPU time when a compiler waits for a core. */
  double stopMicros() throws IOException {
    Path file = Files.createTempFile("compilations", ".jfr");
    try (recording) {
      recording.stop();
      recording.dump(file);
      return RecordingFile.readAllEvents(file).stream()
          .filter(this::isOwn)
          .mapToDouble(event -> event.getDuration().toNanos() / 1e3)
          .sum();
    } finally {
      Files.delete(file);
    }
  }

  private boolean isOwn(RecordedEvent compilation) {
    RecordedMethod method = compilation.getValue("method");
    return method != null && own.matcher(method.getType().getName()).lookingAt();
  }
}
