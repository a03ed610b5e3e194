package io.stackweave.agent.internal.input.jfr;

import io.stackweave.agent.internal.input.file.Input;
import io.stackweave.agent.internal.input.file.InputKind;
import io.stackweave.agent.internal.input.file.Wanted;
import io.stackweave.agent.internal.input.jfr.parser.JfrFile;
import io.stackweave.internal.definitions.Recording;
import java.io.IOException;
import java.util.List;

/** A JFR file: the JDK's, async-profiler's or ours, or several of them joined. */
public final class JfrInput implements InputKind {
  private static final String COPY_AGAIN = "; stop or dump the recording, and copy it again";

  @Override
  public boolean recognises(Input input) {
    return input.head().startsWith("FLR\u0000");
  }

  @Override
  public List<Recording> read(Input input, Wanted wanted) throws IOException {
    checkVersion(input);
    try {
      JfrFile file = new JfrFile(input.file());
      if (file.chunks().isEmpty()) {
        throw input.fault(
            "the JFR file is cut short or damaged before its first stacks, or its writer was"
                + " killed before it wrote any"
                + COPY_AGAIN);
      }
      return List.of(new JfrRecording(input, file, wanted.times()).read(wanted.event()));
    } catch (IllegalStateException pastALimit) {
      throw input.fault(String.valueOf(pastALimit.getMessage()));
    } catch (ArithmeticException overflow) {
      throw input.fault("the JFR file is damaged: its weights are too large to add" + COPY_AGAIN);
    } catch (InternalError | IndexOutOfBoundsException underOurHands) {
      throw input.fault("the JFR file changed while it was read" + COPY_AGAIN);
    }
  }

  private static void checkVersion(Input input) throws IOException {
    String head = input.head();
    if (head.length() < 8) {
      return;
    }
    int major = head.charAt(4) << 8 | head.charAt(5);
    if (!JfrFile.readsVersion(major)) {
      throw input.fault(
          "it is a JFR file of version "
              + major
              + "."
              + (head.charAt(6) << 8 | head.charAt(7))
              + ", and this release reads 1 and 2; "
              + (major == 0
                  ? "Mission Control opens those of Oracle's JDK 7 and 8"
                  : "use a later Stackweave"));
    }
  }
}
