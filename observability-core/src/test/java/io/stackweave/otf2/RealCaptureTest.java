package io.stackweave.otf2;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.Stackweave;
import io.stackweave.testing.Jdk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RealCaptureTest {
  @Test
  void capturesOfALiveJvmComeBackEqualAndPassOtf2Print(@TempDir Path folder) throws IOException {
    List<String> anchors = Jdk.JDK17.main(List.of(), Saver.class, folder).run().lines().toList();

    assertThat(anchors).hasSize(2);
    for (String anchor : anchors) {
      assertThat(Archives.print(Path.of(anchor), "-A")).contains("java.lang.ref.Reference");
      assertThat(Otf2Archive.readCapture(Path.of(anchor)).render("collapsed"))
          .contains(";call_stub;java.lang.ref.Reference$ReferenceHandler.run;");
    }
  }

  static final class Saver {
    public static void main(String[] args) throws IOException {
      try (Stackweave stackweave = Stackweave.open()) {
        Capture snapshot = stackweave.snapshot("");
        Capture profile =
            stackweave.await(stackweave.start(CaptureOptions.parse("event=wall duration=1s")));
        for (Capture capture : List.of(snapshot, profile)) {
          Path anchor = capture.save("otf2", Path.of(args[0]));
          if (!Otf2Archive.readCapture(anchor).equals(capture)) {
            throw new AssertionError(capture + " came back changed");
          }
          System.out.println(anchor);
        }
      }
    }

    private Saver() {}
  }
}
