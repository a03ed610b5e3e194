package io.stackweave.internal.output.html;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.definitions.vitals.Mark;
import io.stackweave.internal.definitions.vitals.Vitals;
import io.stackweave.internal.output.Examples;
import io.stackweave.internal.output.ProfileBuilder;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class VitalsPageTest extends PageTest {
  private static final long SECOND = 1_000_000_000;

  @Test
  void aClickOnAPauseSelectsItsTimeAndTheCountersUnfold() throws IOException {
    Vitals.Builder vitals = new Vitals.Builder();
    vitals.mark(Mark.of(Mark.Kind.GC, Examples.START + 4 * SECOND, 2 * SECOND, "</script><img>"));
    for (long second = 0; second <= 10; second++) {
      long time = Examples.START + second * SECOND;
      vitals.add(Counter.RESIDENT, time, (100 + 10 * second) << 20);
      vitals
          .add(Counter.CPU_USER, time, second * SECOND)
          .add(Counter.CPU_SYSTEM, time, second * SECOND / 2);
      vitals.add(Counter.CORES_ALLOWED, time, 2000);
    }
    open(ProfileBuilder.randomWall(1).withVitals(vitals.build()), "html");
    assertThat(browser.texts(".vital .amount")).containsExactly("2 s", "200 MB");

    browser.click(".vital canvas");
    browser.await("document.getElementById('to').value");
    assertThat(List.of(valueOf("from"), valueOf("to"))).containsExactly("4s", "6s");

    browser.click("#all-vitals");
    browser.await("document.querySelectorAll('.vital').length === 3");
    assertThat(browser.texts(".vital .amount")).endsWith("1.5 of 2");
  }
}
