package io.stackweave.internal.symbols.debuginfod;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.stackweave.testing.Jdk;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DebuginfodTest {
  private static final Path ELF = Jdk.JDK17.tool("java");

  @TempDir Path cache;
  private final Map<String, String> environment = new HashMap<>();
  private HttpServer server;
  private String site;

  @BeforeEach
  void serve() throws IOException {
    byte[] file = Files.readAllBytes(ELF);
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            switch (exchange.getRequestURI().getPath().replace("/buildid/abcd/debuginfo", "")) {
              case "/good" -> {
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody().write(file);
              }
              case "/page" -> {
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody().write(new byte[500]);
              }
              case "/broken" -> exchange.sendResponseHeaders(503, -1);
              default -> exchange.sendResponseHeaders(404, -1);
            }
          }
        });
    server.start();
    site = "http://127.0.0.1:" + server.getAddress().getPort();
    environment.put("DEBUGINFOD_CACHE_PATH", cache.toString());
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  @ParameterizedTest
  @CsvSource({
    "SITE/broken, HTTP 503",
    "SITE/page, ELF",
    "ftp://user:secret@127.0.0.1, takes http and https",
    "user:secret@%%, takes http and https"
  })
  void aBadServerCostsANoteAndTheNextIsAsked(String bad, String note) {
    Debuginfod client = client(bad + " SITE/missing  SITE/good/");

    assertThat(client.fetch("abcd", "libx.so", elf -> {})).isTrue();
    assertThat(cache.resolve("abcd/debuginfo")).hasSameBinaryContentAs(ELF);
    assertThat(client.notes()).singleElement().asString().contains(note).doesNotContain("secret");
  }

  @Test
  void aFileThatIsTooLargeLeavesNothing() {
    environment.put("DEBUGINFOD_MAXSIZE", "1000");
    Debuginfod client = client("SITE/good");

    assertThat(client.fetch("abcd", "libx.so", elf -> {})).isFalse();
    assertThat(client.notes()).singleElement().asString().contains("DEBUGINFOD_MAXSIZE");
    assertThat(cache).isEmptyDirectory();
  }

  @Test
  void aCacheThatCannotBeWrittenIsNamedOnce() throws IOException {
    environment.put("DEBUGINFOD_CACHE_PATH", Files.createFile(cache.resolve("file")).toString());
    Debuginfod client = client("SITE/good");

    assertThat(client.fetch("abcd", "libx.so", elf -> {})).isFalse();
    assertThat(client.fetch("ef01", "liby.so", elf -> {})).isFalse();
    assertThat(client.notes()).singleElement().asString().contains("DEBUGINFOD_CACHE_PATH");
  }

  private Debuginfod client(String urls) {
    environment.put(Debuginfod.URLS, urls.replace("SITE", site));
    return new Debuginfod(environment, false);
  }
}
