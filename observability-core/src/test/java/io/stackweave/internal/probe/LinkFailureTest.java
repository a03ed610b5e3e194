package io.stackweave.internal.probe;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LinkFailureTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "/tmp/jna1.tmp: failed to map segment from shared object | noexec",
        "/tmp/p.so: cannot open shared object file: Too many open files | ulimit -n",
        "/lib/libc.so.6: version GLIBC_2.14 not found (required by /tmp/p.so) | glibc 2.17",
        "/opt/p.so: invalid ELF header | damaged",
        "/opt/p.so: undefined symbol: sw_layout_fields | another release",
        "Failed to create temporary file: No space left on device | is full",
        "JNA temporary directory /tmp is not writable | read-only",
        "something new | --outside"
      })
  void eachCauseHasItsOwnCure(String words, String cure) {
    String explained =
        LinkFailure.explain(new ExceptionInInitializerError(new UnsatisfiedLinkError(words)));
    assertThat(explained).contains("(" + words + ")", cure);
    assertThat(explained.contains("noexec")).isEqualTo(cure.equals("noexec"));
  }
}
