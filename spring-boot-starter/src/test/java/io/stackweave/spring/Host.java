package io.stackweave.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** {@link HostApplication} in a JVM of its own, on the libraries that one Boot release pins. */
final class Host implements AutoCloseable {
  /** What the starter brings, and Boot does not pin. */
  private static final Pattern OURS =
      Pattern.compile("test-classes$|/target/stackweave-[^/]*\\.jar$|/(jna|xz|jelf|jspecify)-\\d");

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Child child;
  private int round;
  private String actuator = "";

  Host(int boot, String webStack, boolean tracing, Jdk jdk, Path folder) throws IOException {
    Path libraries = folder.resolve("libraries");
    Command.of(Path.of(System.getProperty("maven.home"), "bin", "mvn"), "-q", "-B")
        .with("-f", "src/test/boot/pom.xml", "dependency:build-classpath")
        .with("-Dmaven.repo.local=" + System.getProperty("maven.repository"))
        .with("-Dboot.version=" + System.getProperty("boot" + boot + ".version"))
        .with("-Dweb.stack=" + webStack, tracing ? "-Ptracing" : "-P!tracing")
        .with("-Dmdep.outputFile=" + libraries)
        .env(
            "MAVEN_OPTS",
            System.getenv().getOrDefault("MAVEN_OPTS", "") + " -XX:TieredStopAtLevel=1")
        .run();
    String ours =
        Pattern.compile(File.pathSeparator)
            .splitAsStream(System.getProperty("java.class.path"))
            .filter(OURS.asPredicate())
            .collect(Collectors.joining(File.pathSeparator));
    child =
        jdk.java("-XX:TieredStopAtLevel=1", "-Dserver.port=0", "-Dserver.address=127.0.0.1")
            .with("-Dserver.shutdown=immediate", "-Dreactor.netty.ioShutdownQuietPeriod=0")
            .with("-Dstackweave.output-dir=" + folder.resolve("out"))
            .with("-cp", Files.readString(libraries) + File.pathSeparator + ours)
            .with(HostApplication.class.getName())
            .start();
  }

  /** Starts a new context, checks that the last left nothing, and returns the number of MBeans. */
  int restart(String... properties) throws IOException {
    child
        .process()
        .getOutputStream()
        .write(("--" + String.join("\t--", properties) + "\n").getBytes(UTF_8));
    child.process().getOutputStream().flush();
    Matcher started =
        child.awaitOutput("round " + ++round + ": port (\\d+), (\\d+) MBeans, left over (.*)\\n");
    assertThat(started.group(3)).isEqualTo("[]");
    actuator = "http://127.0.0.1:" + started.group(1) + "/actuator/";
    return Integer.parseInt(started.group(2));
  }

  /** As a real restart does, so that an open page goes on asking the new context. */
  void restartOnTheSamePort(String... properties) throws IOException {
    String port = "server.port=" + URI.create(actuator).getPort();
    restart(Stream.concat(Stream.of(port), Stream.of(properties)).toArray(String[]::new));
  }

  String address(String path) {
    return actuator + path;
  }

  /** Starts a capture, and returns its id. */
  long start(String json) throws IOException, InterruptedException {
    HttpResponse<String> answer = post("stackweave", json);
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    assertThat(answer.headers().firstValue("Content-Type").orElse("")).contains("json");
    assertThat(answer.body()).contains("\"id\":");
    return Long.parseLong(answer.body().replaceAll("\\D", ""));
  }

  void signal(String name) {
    Command.of("bash", "-c", "kill -" + name + " " + child.process().pid()).run();
  }

  HttpResponse<String> get(String path, String... headers)
      throws IOException, InterruptedException {
    return send("GET", path, "", headers);
  }

  HttpResponse<String> post(String path, String json) throws IOException, InterruptedException {
    return send("POST", path, json, "Content-Type", "application/json");
  }

  HttpResponse<String> send(String method, String path, String body, String... headers)
      throws IOException, InterruptedException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(actuator + path))
            .timeout(Duration.ofMinutes(1))
            .method(method, BodyPublishers.ofString(body));
    for (int i = 0; i < headers.length; i += 2) {
      request.header(headers[i], headers[i + 1]);
    }
    return client.send(request.build(), BodyHandlers.ofString());
  }

  @Override
  public void close() {
    child.close();
  }
}
