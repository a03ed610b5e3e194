package io.stackweave;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CaptureOptionsTest {
  @Test
  void anEventThatCountsEveryOneTakesOnlyAnIntervalOfZero() {
    CaptureOptions options = CaptureOptions.of(Event.FD_LIVE);

    assertThat(options.withInterval(Duration.ZERO)).hasToString("event=fd-live duration=30s");
    assertThat(CaptureOptions.parse(options.toString()).interval()).isZero();
    assertThatThrownBy(() -> options.withInterval(Duration.ofMillis(10)))
        .hasMessageContaining("leave the interval out");
  }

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

  @Test
  void anEventThatCountsBytesTakesASize() {
    CaptureOptions options = CaptureOptions.parse("event=Live interval=2 mb gc=on");
    assertThat(options.intervalBytes()).isEqualTo(2 << 20);
    assertThat(options.interval()).isZero();
    assertThat(options).hasToString("event=live duration=30s interval=2MB gc=true");
    assertThat(CaptureOptions.parse("event=nativemem"))
        .hasToString("event=native-alloc duration=30s interval=512KB");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "wall|write them as in: event=wall",
        "event=heap|allowed: cpu, wall, snapshot, alloc, live, lock, native-alloc, native-live",
        "event=alloc interval=10ms|alloc samples by bytes; give a size such as 512KB",
        "event=lock interval=512KB|lock samples by time; give a duration such as 10ms",
        "event=live interval=100|interval is 100B; allowed: 1KB to 1GB",
        "event=alloc gc=true|gc is only for the event live",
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
