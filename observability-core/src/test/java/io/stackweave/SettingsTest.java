package io.stackweave;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  private static Settings value(String text) {
    return Settings.empty().with("some-name", text);
  }

  @ParameterizedTest
  @ValueSource(strings = {"output-dir", "OUTPUT_DIR", "outputDir", "output.dir", " Output-Dir "})
  void aNameHasManySpellings(String name) {
    assertThat(Settings.empty().with(name, " /var/x y\r\n").text("output-dir"))
        .contains("/var/x y");
  }

  @Test
  void aBlankValueIsUnset() {
    assertThat(value(" \r\n").text("some-name")).isEmpty();
    assertThat(value("").bytes("some-name", 7)).isEqualTo(7);
  }

  @Test
  void systemPropertiesNeedThePrefix() {
    System.setProperty("stackweave.settings-test", "found");
    System.setProperty("settings-test.other", "not ours");
    try {
      assertThat(Settings.fromEnvironment().text("settings-test")).contains("found");
      assertThat(Settings.fromEnvironment().text("settings-test.other")).isEmpty();
    } finally {
      System.clearProperty("stackweave.settings-test");
      System.clearProperty("settings-test.other");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "500ms,500",
    "' 30 S ',30000",
    "1.5s,1500",
    "5MIN,300000",
    "1h,3600000",
    "1m30s,90000",
    "1H2MIN3.5S,3723500",
    "0,0",
    "0s,0"
  })
  void readsDurations(String text, long millis) {
    assertThat(value(text).duration("some-name", Duration.ofDays(1)))
        .isEqualTo(Duration.ofMillis(millis));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "30",
        "-1s",
        "fast",
        "1,5s",
        "1s 2ms",
        "1m30",
        "30s1m",
        "1s1s",
        "1..5s",
        ".5s",
        "s",
        "999999999999999h",
        "9999999999999999999us",
        "2562047h48m",
        "0.0001us"
      })
  void refusesOtherDurationsByName(String text) {
    assertThatThrownBy(() -> value(text).duration("some-name", Duration.ZERO))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageStartingWith("some-name is \"" + text + "\"; give a duration with its unit");
  }

  @ParameterizedTest
  @CsvSource({"512,512", "512kb,524288", "' 64 MiB',67108864", "64m,67108864", "0.5G,536870912"})
  void readsSizes(String text, long bytes) {
    assertThat(value(text).bytes("some-name", -1)).isEqualTo(bytes);
  }

  @ParameterizedTest
  @CsvSource({
    "TRUE,true",
    "' On ',true",
    "yes,true",
    "1,true",
    "False,false",
    "off,false",
    "0,false"
  })
  void readsFlags(String text, boolean expected) {
    assertThat(value(text).flag("some-name", !expected)).isEqualTo(expected);
  }

  @Test
  void refusesWhatIsNoFlagSizeOrCount() {
    assertThatThrownBy(() -> value("ture").flag("some-name", true))
        .hasMessageEndingWith("true or false");
    assertThatThrownBy(() -> value("64XB").bytes("some-name", 0))
        .hasMessageContaining("a size such as");
    assertThatThrownBy(() -> value("1.5").count("some-name", 0))
        .hasMessageEndingWith("a whole number");
  }
}
