package io.stackweave.agent.internal.input;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Recording;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** A JFR file: the JDK's, async-profiler's or ours. Only it needs the module {@code jdk.jfr}. */
final class JfrInput implements InputKind {
  @Override
  public boolean recognises(Input input) {
    return input.head().startsWith("FLR\u0000");
  }

  @Override
  public Recording read(Input input, Optional<Event> event) throws IOException {
    if (ModuleLayer.boot().findModule("jdk.jfr").isEmpty()) {
      throw input.fault("it is a JFR file, and this Java lacks the module jdk.jfr; use a full JDK");
    }
    JfrSurvey survey;
    try {
      survey = new JfrSurvey(input.path());
    } catch (IOException | RuntimeException | InternalError e) {
      throw input.fault(
          "the JFR file is damaged, cut short or still being written ("
              + e.getMessage()
              + "); stop or dump the recording, and copy it again");
    }
    List<Event> present = survey.events();
    if (present.isEmpty()) {
      throw input.fault(
          "the JFR file has no samples of CPU, allocations or locks; record with settings=profile");
    }
    if (event.isPresent() && !present.contains(event.get())) {
      throw new IllegalArgumentException(
          input.name()
              + " has no samples of "
              + event.get()
              + "; it has: "
              + JfrSurvey.list(present));
    }
    return new JfrSamples(survey, event.orElse(present.get(0))).read(input.path());
  }
}
