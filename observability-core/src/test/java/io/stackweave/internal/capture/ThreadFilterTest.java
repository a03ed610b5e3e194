package io.stackweave.internal.capture;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ThreadFilterTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "''|anything|true",
        "' , '|anything|true",
        "http-*|http-nio-8080-exec-1|true",
        "HTTP-*|http-1|true",
        "http|http-1|false",
        "' main ,\tVM Thread '|VM Thread|true",
        "*-exec-?|nio-exec-7|true",
        "*-exec-?|nio-exec-17|false",
        "a?|a😀|true",
        "pool[1].*|pool[1].x|true",
        "pool[1].*|pool1x|false",
        "*|''|true"
      })
  void matchesGlobs(String globs, String name, boolean expected) {
    assertThat(new ThreadFilter(globs).takes(name)).isEqualTo(expected);
  }

  @Test
  void takesOneGlobALine() {
    assertThat(new ThreadFilter("one\r\ntwo\r\n").takes("two")).isTrue();
  }

  @Test
  @Timeout(10)
  void manyStarsAreQuick() {
    assertThat(new ThreadFilter("*a".repeat(2000) + "b").takes("a".repeat(5000))).isFalse();
  }
}
