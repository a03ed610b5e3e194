package io.stackweave.internal.hotspot.code;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JavaClassTest {
  @ParameterizedTest
  @CsvSource({
    "app/Jobs$$Lambda$17+0x00007f1c, app.Jobs$$Lambda$17/0x00007f1c, app.Jobs$$Lambda",
    "app/Jobs$$Lambda+0x00007f1c, app.Jobs$$Lambda/0x00007f1c, app.Jobs$$Lambda",
    "java/lang/invoke/LambdaForm$MH+0x0800, java.lang.invoke.LambdaForm$MH/0x0800,"
        + " java.lang.invoke.LambdaForm$MH",
    "app/Jobs$$Lambda$6, app.Jobs$$Lambda$6, app.Jobs$$Lambda",
    "app/Jobs$$Lambda$Own, app.Jobs$$Lambda$Own, app.Jobs$$Lambda$Own",
    "app/Jobs$1, app.Jobs$1, app.Jobs$1"
  })
  void aStableNameIsTheSameInEveryRun(String internal, String name, String stable) {
    assertThat(JavaClass.of(internal, "", "")).isEqualTo(new JavaClass(name, stable, "", ""));
  }
}
