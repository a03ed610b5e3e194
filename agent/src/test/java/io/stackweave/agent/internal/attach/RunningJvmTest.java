package io.stackweave.agent.internal.attach;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.agent.internal.control.LinuxProcess;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunningJvmTest {
  @ParameterizedTest
  @CsvSource({
    "java -Xmx1g -cp lib/core.jar com.shop.Orders --port 80, orders, true",
    "java -Xmx1g -cp lib/core.jar com.shop.Orders --port 80, com.shop.Orders, true",
    "java -Xmx1g -cp lib/core.jar com.shop.Orders --port 80, core, false",
    "java -Xmx1g -cp lib/core.jar com.shop.Orders --port 80, shop, false",
    "java @flags -jar /srv/shop-api-1.2.jar, shop-api, true",
    "java @flags -jar /srv/shop-api-1.2.jar, shop-api-1.2.jar, true",
    "java @flags -jar /srv/shop-api-1.2.jar, jar, false",
    "java -p mods -m shop/com.shop.Orders, Orders, true"
  })
  void aNameIsThatOfTheWholeMainClassOrJar(String command, String name, boolean matches) {
    String main = RunningJvm.mainAmong(List.of(command.split(" ", -1)));

    assertThat(new RunningJvm(new LinuxProcess(1), "", command, main).isNamed(name))
        .isEqualTo(matches);
  }
}
