package io.stackweave.agent.symbols;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import io.stackweave.agent.AgentJar;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.NativeLibraries;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Names for a stripped library, from debuginfod and from sections that zstd has compressed. */
class DebugFilesIT {
  private static final String NAMED = "wait_for_stock (stripped.c:5, libstripped.so)";
  private static final String UNNAMED = "libstripped.so+0x";
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  @TempDir static Path shared;
  private static Path library;
  private static Path debugFile;
  private static Child host;

  @TempDir Path cache;
  private final List<HttpServer> servers = new ArrayList<>();
  private final AtomicInteger requests = new AtomicInteger();

  /** Waits in the library, on a thread of its own, until its input ends. */
  static final class Host {
    static native void await();

    public static void main(String[] arguments) throws IOException {
      System.load(arguments[0]);
      Thread waiter = new Thread(Host::await);
      waiter.setDaemon(true);
      waiter.start();
      System.in.read();
    }
  }

  @BeforeAll
  static void stripAndStart() throws IOException {
    Path built = NativeLibraries.build("symbols/stripped.c", "libstripped.so", "-Wl,--build-id");
    library = shared.resolve("libstripped.so");
    debugFile = shared.resolve("stripped.debug");
    Command.of("objcopy", "--only-keep-debug", built, debugFile).run();
    Command.of("strip", "-o", library, built).run();
    host = Jdk.JDK17.main(List.of(), Host.class, library).start();
    host.awaitOutput("waiting");
  }

  @AfterAll
  static void endTheHost() {
    host.close();
  }

  @AfterEach
  void endTheServers() {
    servers.forEach(server -> server.stop(0));
  }

  @Test
  void debiansServerGivesNamesAndLinesAndItsClientSharesTheCache() throws Exception {
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, LOOPBACK)) {
      port = free.getLocalPort();
    }
    String url = "http://127.0.0.1:" + port;
    // As in Debian's packages, the names are in a supplement that has to be fetched too.
    Path served = Files.createDirectory(shared.resolve("with-supplement"));
    Path shrunk = Files.copy(debugFile, served.resolve("stripped.debug"));
    Path twin = Files.copy(debugFile, shared.resolve("twin.debug"));
    Command.of(Oracles.program("dwz"), "-m", served.resolve("common.debug"))
        .with("-M", "/nowhere/common.debug", shrunk, twin)
        .run();
    try (Child server =
        Command.of(Oracles.program("debuginfod"), "-d", ":memory:", "-p", port)
            .with("-F", served)
            .env("DEBUGINFOD_URLS", "")
            .start()) {
      String probe = "until curl -sfo /dev/null $0; do sleep 0.1; done";
      for (Path file : List.of(shrunk, served.resolve("common.debug"))) {
        Command.of("bash", "-c", probe, url + "/buildid/" + buildId(file) + "/debuginfo").run();
      }

      assertThat(dump(url).run()).contains(NAMED).doesNotContain("did not come");
      assertThat(server.process().isAlive()).isTrue();
    }
    Command find = Command.of(Oracles.program("debuginfod-find"), "debuginfo", buildId());
    assertThat(Path.of(withServers(find, url).run().strip())).hasSameBinaryContentAs(shrunk);
  }

  @Test
  void serversThatHangOrSendAnotherBuildCostANoteEach() throws Exception {
    AtomicInteger hung = new AtomicInteger();
    String silent = serve(exchange -> hung.incrementAndGet());
    String wrong = serve(sending(Oracles.program("true")));

    String dump = dump(silent + " " + wrong).env("DEBUGINFOD_TIMEOUT", 2).run();

    assertThat(dump)
        .contains(UNNAMED, silent + ": it stalled for 2 s")
        .contains("libstripped.so did not come from " + wrong + ": refused: its build id is");
    assertThat(hung).hasValueLessThan(2);
    assertThat(cache).isEmptyDirectory();
  }

  @Test
  void aDumpFromOutsideHasTheNotesToo() throws Exception {
    String broken =
        serve(
            exchange -> {
              exchange.sendResponseHeaders(503, -1);
              exchange.close();
            });

    assertThat(dump(broken).with("--outside").run()).contains(UNNAMED, "it answered HTTP 503");
  }

  @Test
  void withNoServerNothingIsFetchedOrWritten() {
    assertThat(dump("").run()).contains(UNNAMED).doesNotContain("debug file of");
    assertThat(cache).isEmptyDirectory();
  }

  @Test
  void anApplicationReadsTheCacheAndAsksNoServer() throws Exception {
    Files.copy(debugFile, Files.createDirectory(cache.resolve(buildId())).resolve("debuginfo"));
    Path profile = shared.resolve("wall.collapsed");
    String agent = "-javaagent:" + AgentJar.path() + "=profile=wall,interval=1ms,output=" + profile;
    Command application =
        Jdk.JDK17.java(agent, "-cp", "target/test-classes", Host.class.getName(), library);
    try (Child child = withServers(application, serve(sending(debugFile))).start()) {
      child.awaitOutput("waiting");
      // The profile has no sign of progress; this is hundreds of its intervals.
      dump(child, "").run();
      child.process().getOutputStream().close();
      child.awaitSuccess();
    }

    assertThat(profile).content().contains("wait_for_stock");
    assertThat(requests).hasValue(0);
  }

  @Test
  void theCommandReadsZstdAndANewJdkDoesNotWarnOfIt() throws Exception {
    Path folder = Files.createDirectories(cache.resolve(".build-id/" + buildId().substring(0, 2)));
    Path packed = folder.resolve(buildId().substring(2) + ".debug");
    Command.of("objcopy", "--decompress-debug-sections", debugFile, packed).run();
    Command.of("objcopy", "--compress-debug-sections=zstd", packed).run();
    assertThat(Command.of("readelf", "-t", packed).run()).contains("ZSTD");

    try (Child command =
        dump("").env("STACKWEAVE_SYMBOLS_PATH", cache).env("JAVA_HOME", Jdk.JDK25.home()).start()) {
      assertThat(command.awaitSuccess()).contains(NAMED);
      assertThat(command.err()).doesNotContain("Unsafe");
    }
  }

  private Command dump(String urls) {
    return dump(host, urls);
  }

  private Command dump(Child jvm, String urls) {
    Path launcher = AgentJar.path().resolveSibling("stackweave");
    return withServers(Command.of(launcher, "dump", jvm.process().pid()), urls);
  }

  private Command withServers(Command command, String urls) {
    return command.env("DEBUGINFOD_URLS", urls).env("DEBUGINFOD_CACHE_PATH", cache);
  }

  private String serve(HttpHandler handler) throws IOException {
    HttpServer server = HttpServer.create(new InetSocketAddress(LOOPBACK, 0), 0);
    server.createContext("/", handler);
    server.start();
    servers.add(server);
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  private HttpHandler sending(Path file) {
    return exchange -> {
      requests.incrementAndGet();
      exchange.sendResponseHeaders(200, Files.size(file));
      Files.copy(file, exchange.getResponseBody());
      exchange.close();
    };
  }

  private static String buildId() {
    return buildId(library);
  }

  private static String buildId(Path file) {
    return Command.of("readelf", "-n", file).run().replaceFirst("(?s).*Build ID: (\\w+).*", "$1");
  }
}
