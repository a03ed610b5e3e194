package io.stackweave.internal.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ThreadFilterTest {
  @Test
  void allocatesNothingForASample() {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    ThreadFilter filter = new ThreadFilter("http-*, work*");
    long before = threads.getCurrentThreadAllocatedBytes();
    int taken = 0;
    for (int i = 0; i < 10_000; i++) {
      taken += filter.takes("workload") ? 1 : 0;
    }
    long allocated = threads.getCurrentThreadAllocatedBytes() - before;
    assertThat(taken).isEqualTo(10_000);
    assertThat(allocated / taken).isZero();
  }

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
