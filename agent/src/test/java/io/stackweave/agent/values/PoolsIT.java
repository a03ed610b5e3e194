package io.stackweave.agent.values;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.agent.AgentJar;
import io.stackweave.testing.Child;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Shop;
import io.stackweave.testing.Shop.Packaging;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Dumps of JVMs whose pools are exhausted. */
class PoolsIT {
  private static final Map<String, String> TITLES =
      Map.of(
          "hikari", "HikariCP \"orders\"",
          "commons", "commons-pool2 \"Borrowers$Parser\"",
          "tomcat", "Tomcat JDBC \"reports\"");

  private static final String LIBRARIES =
      Stream.of(System.getProperty("java.class.path").split(":", -1))
          .filter(jar -> jar.matches(".*/(HikariCP|commons-pool2|tomcat-j|slf4j-api)[^/]*"))
          .collect(Collectors.joining(":"));

  @TempDir static Path classes;
  @TempDir Path folder;

  @BeforeAll
  static void compile() throws IOException {
    Programs.compile("Borrowers", classes, "-cp", LIBRARIES);
  }

  @Test
  void aPlainDumpTellsEachKindOfPoolAlsoOnceItIsSaved() {
    try (Child jvm = borrowers(Jdk.JDK17, "-XX:+UseG1GC")) {
      Path json = folder.resolve("dump.json");
      Path text = folder.resolve("dump.txt");
      Programs.command("dump", jvm.process().pid(), "-o", json);
      Programs.command("convert", json, text);
      tellsAll(Programs.command("convert", text, "-", "-f", "text"));

      assertThat(Programs.command("dump", jvm.process().pid(), "--threads", "hikari-*r-1"))
          .contains("has lent 6 of 6, and 1 thread waits", "leaks are not counted")
          .doesNotContain("probably leaked");
    }
  }

  @Tag("matrix")
  @ParameterizedTest
  @CsvSource({
    "JDK8, -XX:+UseParallelGC",
    "JDK17, -XX:+UseZGC",
    "JDK17, -Xcomp -XX:TieredStopAtLevel=1",
    "JDK21, -XX:+UseG1GC -Dvirtual=true",
    "JDK25, -XX:+UseSerialGC -Dvirtual=true",
    "JDK25, -XX:+UseZGC"
  })
  void alsoWhileACollectorMovesThem(Jdk jdk, String flags) {
    try (Child jvm = borrowers(jdk, flags + " -Xmx64m -Xmn16m -Dgarbage=2000")) {
      tellsAll(Programs.command("dump", jvm.process().pid()));
      tellsAll(Programs.command("dump", jvm.process().pid(), "--outside"));
    }
  }

  @Test
  void theShopsDumpHasItsBorrowersTheirSqlAndItsLeaks() {
    try (Shop shop = exhaustedShop(Jdk.JDK17)) {
      tellsOfTheShop(awaitWaiters(shop));
    }
  }

  @Tag("matrix")
  @ParameterizedTest
  @CsvSource({"JDK17", "JDK25"})
  void soHasItsCoreFile(Jdk jdk) {
    try (Shop shop = exhaustedShop(jdk)) {
      tellsOfTheShop(awaitWaiters(shop));
      tellsOfTheShop(Programs.command("dump", Programs.coreOf(shop.pid(), folder), "--values"));
    }
  }

  private static Child borrowers(Jdk jdk, String flags) {
    return AgentJar.ready(
        jdk.java("-cp", classes + ":" + LIBRARIES)
            .with((Object[]) flags.split(" "))
            .with("Borrowers"));
  }

  private static void tellsAll(String dump) {
    List<String> pools = List.of(dump.substring(0, dump.indexOf("\n\n\"")).split("# pool: ", -1));
    TITLES.forEach(
        (name, title) ->
            assertThat(pools)
                .filteredOn(pool -> pool.startsWith(title))
                .as("%s among %s", title, pools)
                .singleElement()
                .asString()
                .contains(" has lent 6 of 6, and 4 threads wait: ", name + "-waiter-4")
                .containsPattern("held by 2 threads in Borrowers.hold\\(.*" + name + "-holder-2")
                .containsPattern("held by 1 thread in Borrowers.holdInTransaction.*-holder-3")
                .contains("3 probably leaked"));
    assertThat(dump)
        .containsPattern("# pool: 3 threads wait for semaphore 0x")
        .contains("#   2 other threads of their pool are in Borrowers.usePermit(")
        .contains(" pool: has borrowed from HikariCP \"orders\"")
        .doesNotContain("\t#   ");
  }

  /** Three connections are leaked, seven are in a slow statement, and four threads want one. */
  private Shop exhaustedShop(Jdk jdk) {
    Shop shop = Shop.on(jdk, Packaging.CLASS_PATH).withFlags(Programs.SMALL_CORE).start(folder);
    shop.drive(1, 3, "/order/leak");
    HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    for (int request = 0; request < 11; request++) {
      var unused =
          client.sendAsync(
              HttpRequest.newBuilder(URI.create(shop.url("/order/slow?millis=600000"))).build(),
              HttpResponse.BodyHandlers.discarding());
    }
    return shop;
  }

  /** A request gives up after 30 s. */
  private static String awaitWaiters(Shop shop) {
    String dump = "";
    for (int attempt = 0; attempt < 10 && !isSettled(dump); attempt++) {
      dump = Programs.command("dump", shop.pid(), "--values");
    }
    return dump;
  }

  private static boolean isSettled(String dump) {
    return dump.contains("4 threads wait") && dump.split("JavaMethod.getValue", -1).length > 7;
  }

  private static void tellsOfTheShop(String dump) {
    assertThat(dump.substring(0, dump.indexOf("\n\n\"")))
        .contains("# pool: HikariCP \"orders\" has lent 10 of 10, and 4 threads wait")
        .contains("held by 7 threads in shop.Orders.reserve(", "3 probably leaked");
    assertThat(dump.split("\n\n", -1))
        .filteredOn(thread -> thread.contains("# pool: has borrowed"))
        .hasSize(7)
        .allMatch(
            thread ->
                thread.contains("statement = HikariProxyPreparedStatement(\"CALL PAUSE(?)\")"))
        .allMatch(thread -> thread.contains("millis = 600000"));
  }
}
