package io.stackweave;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CaptureOptionsTest {
  @Test
  void defaultsDependOnTheEvent() {
    assertThat(CaptureOptions.parse(" \n")).hasToString("event=cpu duration=30s interval=10ms");
    assertThat(CaptureOptions.parse("event=wall"))
        .hasToString("event=wall duration=30s interval=50ms");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "event=wall duration=90s interval=20ms threads=http-*",
        "  EVENT = Wall   Duration= 1.5M interval =20 MS threads=http-*\r\n",
        "event=wall,duration=90s,interval=20ms,threads=http-*",
        "event=wall; duration=90s; interval=20ms; threads=\"http-*\"",
        "threads='http-*'\r\ninterval=20ms\r\nduration=90sec\r\nevent=wall",
        "event=wall;threads=http-*;duration=90s;interval=20ms"
      })
  void readsThemAsPeopleTypeThem(String text) {
    assertThat(CaptureOptions.parse(text))
        .hasToString("event=wall duration=90s interval=20ms threads=http-*");
  }

  @Test
  void valuesKeepTheirSpacesAndCommas() {
    CaptureOptions options =
        CaptureOptions.parse("threads=VM Thread, GC Thread#* reason=slow, again");
    assertThat(options.threads()).isEqualTo("VM Thread, GC Thread#*");
    assertThat(options.reason()).isEqualTo("slow, again");
    assertThat(CaptureOptions.parse(options.toString()).threads()).isEqualTo(options.threads());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "wall|write them as in: event=wall",
        "event=alloc|allowed: cpu, wall, snapshot",
        "duraton=5s|Unknown option \"duraton\"; allowed: event, duration",
        "duration=30|give a duration with its unit",
        "duration=25h|allowed: 10ms to 24h",
        "interval=0|allowed: 1ms to 60s",
        "interval=500us|interval is 500us; allowed: 1ms to 60s",
        "event=cpu event=wall|given twice"
      })
  void refusalsNameTheCure(String text, String message) {
    assertThatThrownBy(() -> CaptureOptions.parse(text))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(message);
  }

  @Test
  void refusesEndlessText() {
    assertThatThrownBy(() -> CaptureOptions.parse(" ".repeat(10_000_000)))
        .hasMessageContaining("allowed: up to 4096");
  }
}
