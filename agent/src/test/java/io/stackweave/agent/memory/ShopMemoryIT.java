package io.stackweave.agent.memory;

import static io.stackweave.agent.memory.Account.MB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Shop;
import io.stackweave.testing.Shop.Packaging;
import java.io.IOException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The account of a real service, against the kernel's and that of Native Memory Tracking. */
class ShopMemoryIT {
  @TempDir Path folder;

  @Test
  void fromOutsideAndFromInside() throws IOException {
    agrees(Jdk.JDK17, "G1");
  }

  @Tag("matrix")
  @ParameterizedTest
  @CsvSource({
    "JDK17,Parallel",
    "JDK17,Z",
    "JDK21,Shenandoah",
    "JDK25,G1",
    "JDK25,Serial",
    "JDK25,Z"
  })
  void agrees(Jdk jdk, String collector) throws IOException {
    try (Shop shop =
        Shop.on(jdk, Packaging.FAT_JAR)
            .withStarter()
            .withFlags("-Xms256m", "-XX:+AlwaysPreTouch", "-XX:NativeMemoryTracking=summary")
            .withFlags("-XX:+Use" + collector + "GC")
            .start(folder)) {
      shop.drive(4, 5, "/archive", "/order", "/catalog", "/upload", "/stock?millis=1");
      Command.of(jdk.tool("jcmd"), shop.pid(), "GC.run").run();
      Account inside = Account.parse(shop.get("/actuator/stackweave/memory?format=json"));
      String tracked = Command.of(jdk.tool("jcmd"), shop.pid(), "VM.native_memory").run();
      Command.of("bash", "-c", "kill -STOP " + shop.pid()).run();
      Account outside = Account.of(shop.pid());

      assertThat(outside.sum()).isCloseTo(Account.residentBytesOf(shop.pid()), withinPercentage(2));
      for (Account account : new Account[] {outside, inside}) {
        assertThat(account.bytes("unknown")).as("%s", account).isLessThan(account.resident() / 20);
        assertAgrees(account, "java-heap", mapped(tracked, "Java Heap"));
        assertAgrees(account, "metaspace", mapped(tracked, "Metaspace") + mapped(tracked, "Class"));
        assertAgrees(account, "code-cache", mapped(tracked, "Code"));
        // A mark stack is committed and never touched.
        assertThat(account.bytes("gc-tables")).isLessThanOrEqualTo(mapped(tracked, "GC"));
      }
      assertThat(outside.bytes("gc-tables"))
          .isGreaterThanOrEqualTo(
              switch (collector) {
                case "G1" -> 4 * MB;
                case "Z" -> 0;
                default -> MB / 2;
              });
    }
  }

  private static void assertAgrees(Account account, String part, long tracked) {
    assertThat(account.bytes(part))
        .as("%s of %s", part, account)
        .isCloseTo(tracked, withinPercentage(10));
  }

  /** What a category has committed by mmap. */
  private static long mapped(String summary, String category) {
    Matcher line =
        Pattern.compile("(?s)\n- +" + category + " \\(.*?mmap: reserved=\\d+KB, committed=(\\d+)KB")
            .matcher(summary);
    assertThat(line.find()).as(summary).isTrue();
    return 1024 * Long.parseLong(line.group(1));
  }
}
