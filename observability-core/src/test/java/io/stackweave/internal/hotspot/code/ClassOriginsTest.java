package io.stackweave.internal.hotspot.code;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClassOriginsTest {
  @ParameterizedTest
  @CsvSource({
    "/srv/lib/h2.jar, h2.jar",
    "/srv/target/classes/, classes/",
    "nested:/srv/shop.jar/!BOOT-INF/classes/!/, BOOT-INF/classes/",
    "nested:/srv/shop.jar/!BOOT-INF/lib/h2.jar!/, BOOT-INF/lib/h2.jar",
    "file:/srv/shop.jar!/BOOT-INF/classes!/, BOOT-INF/classes/",
    "file:/srv/shop.jar!/, shop.jar",
    "/srv/webapps/shop/WEB-INF/classes/, WEB-INF/classes/",
    "file:/srv/shop.war*/WEB-INF/lib/h2.jar, WEB-INF/lib/h2.jar",
    "'', ''"
  })
  void aSourceIsTheEndOfItsPath(String path, String source) {
    assertThat(ClassOrigins.source(path)).isEqualTo(source);
  }
}
