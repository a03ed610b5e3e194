package io.stackweave.jmx.internal.triggers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.time.Duration;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RuleTest {
  private static final String FULL =
      "http.server.requests{uri=/orders/{id}, method=\"GET\"} max > 2s for 30s"
          + " then wall duration=5s interval=20ms threads=http-*,VM Thread before=1m"
          + " save=html,json export=no cooldown=1h";

  @Test
  void readsEveryPart() {
    Rule rule = parse(FULL);
    assertThat(rule.meter()).isEqualTo("http.server.requests");
    assertThat(rule.tags()).isEqualTo(Map.of("uri", "/orders/{id}", "method", "GET"));
    assertThat(rule.statistic()).isEqualTo(Statistic.MAX);
    assertThat(rule.hold()).isEqualTo(Duration.ofSeconds(30));
    Action action = rule.action();
    assertThat(action.capture())
        .hasToString("event=wall duration=5s interval=20ms threads=http-*,VM Thread");
    assertThat(action.before()).isEqualTo(Duration.ofMinutes(1));
    assertThat(action.formats()).containsExactly("html", "json");
    assertThat(action.export()).isFalse();
    assertThat(action.cooldown()).isEqualTo(Duration.ofHours(1));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "load > 0.9 for 30s then cpu",
        "load>.9 FOR 30S Then CPU\r\n",
        "  load\tabove 90% for 30 s then event=cpu",
        "load {} > 90 % for 0.5m then duration = 10s",
      })
  void spellingsMakeNoDifference(String text) {
    Rule rule = parse(text);
    assertThat(rule.meter()).isEqualTo("load");
    assertThat(rule.statistic()).isNull();
    assertThat(rule.threshold()).isEqualTo(new Threshold(true, false, 0.9, Threshold.Unit.NONE));
    assertThat(rule.hold()).isEqualTo(Duration.ofSeconds(30));
    assertThat(rule.action().capture()).hasToString("event=cpu duration=10s interval=10ms");
  }

  @ParameterizedTest
  @CsvSource({
    "a > 500ms, 0.5, false",
    "a >= 2 s, 2, true",
    "a <= 1.5KB, 1536, true",
    "a below -1, -1, false"
  })
  void readsThresholds(String text, double limit, boolean passedByEqual) {
    assertThat(parse(text).threshold().limit()).isEqualTo(limit);
    assertThat(parse(text).threshold().passedBy(limit)).isEqualTo(passedByEqual);
    assertThat(parse(text).threshold().passedBy(Double.NaN)).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          load | as in: process.cpu.usage
          load = 1 | as in: process.cpu.usage
          load > 0,9 | as in: process.cpu.usage
          load p > 1 | allowed: value, max
          load > 1 parsec | allowed: none, %
          load > 1 for 30 | with its unit
          load{uri} > 1 | Write tags
          load{uri!=a} > 1 | Write tags
          load{a=1,a=2} > 1 | given twice
          load > 1 then heap | allowed: cpu, wall, snapshot
          load > 1 then cpu event=wall | given twice
          load > 1 then cpu length=1s | allowed: event, duration
          load > 1 then cpu duration=25h | 10ms to 24h
          load > 1 then save=svg | Unknown format
          """)
  void refusesWithTheCure(String text, String cure) {
    assertThatThrownBy(() -> parse(text)).hasMessageContainingAll(text, cure);
  }

  @Test
  void refusesALongRule() {
    assertThatThrownBy(() -> parse("a".repeat(1 << 20))).hasMessageEndingWith("up to 1000");
  }

  @Test
  void aDamagedRuleIsReadOrRefused() {
    Random random = new Random(7);
    for (int i = 0; i < 3000; i++) {
      StringBuilder text = new StringBuilder(FULL);
      for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
        int at = random.nextInt(text.length());
        text.replace(at, at + random.nextInt(4), "" + "{}=,<> .%-9s\"".charAt(random.nextInt(13)));
      }
      Throwable refusal = catchThrowable(() -> parse(text.toString()));
      if (refusal != null) {
        assertThat(refusal).hasMessageStartingWith("Cannot read the rule");
      }
    }
  }

  private static Rule parse(String text) {
    return Rule.parse(text, Action.DEFAULT);
  }
}
