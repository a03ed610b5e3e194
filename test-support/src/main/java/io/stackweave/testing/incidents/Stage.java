package io.stackweave.testing.incidents;

import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import io.stackweave.testing.incidents.Incident.Host;
import io.stackweave.testing.incidents.Incident.Traffic;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An incident while it goes on: its JVM, its clients and its partner, all on loopback. */
public final class Stage implements AutoCloseable {
  private static final Path BUILT = Oracles.projectRoot().resolve("test-service/target");

  private final Incident incident;
  private final Path folder;
  private final PartnerServer partner = new PartnerServer();
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final ExecutorService clients = Executors.newCachedThreadPool();
  private final List<Child> children = new CopyOnWriteArrayList<>();
  private final AtomicLong answered = new AtomicLong();
  private final AtomicLong failed = new AtomicLong();

  private Stage(Incident incident, Path folder) throws IOException {
    this.incident = incident;
    this.folder = Files.createDirectories(folder.toAbsolutePath());
  }

  /**
   * Returns once the trouble has gone on for its settling time. The JVM's files go in the folder.
   */
  public static Stage of(Incident incident, Jdk jdk, Path folder)
      throws IOException, InterruptedException {
    Optional<String> whyNot = incident.whyNotOn(jdk);
    if (whyNot.isPresent()) {
      throw new IllegalArgumentException(incident.name() + " " + whyNot.get());
    }
    Stage stage = new Stage(incident, folder);
    boolean begun = false;
    try {
      stage.begin(jdk);
      begun = true;
      return stage;
    } finally {
      if (!begun) {
        stage.close();
      }
    }
  }

  /** What to give {@code diagnose}: a process id, or the file that a crash has left. */
  public String target() {
    return incident.host() == Host.CRASHED_JOB
        ? crashLog().toString()
        : Long.toString(jvm().process().pid());
  }

  public Child jvm() {
    return children.get(0);
  }

  /** How the clients have fared so far. */
  public String requests() {
    return answered + " requests answered, " + failed + " failed";
  }

  @Override
  public void close() {
    clients.shutdownNow();
    children.forEach(Child::close);
    partner.close();
  }

  private Path crashLog() {
    return folder.resolve("hs_err.log");
  }

  private void begin(Jdk jdk) throws IOException, InterruptedException {
    Files.deleteIfExists(crashLog());
    children.add(command(jdk).start());
    switch (incident.host()) {
      case CRASHED_JOB -> {
        jvm().awaitExit();
        return;
      }
      case JOB -> jvm().awaitOutput("has begun");
      default -> serve("http://127.0.0.1:" + jvm().awaitOutput("open on port (\\d+)\\.").group(1));
    }
    if (incident.rivals() > 0) {
      shareACore();
    }
    Thread.sleep(incident.settling().toMillis());
  }

  private Command command(Jdk jdk) {
    List<String> flags = new ArrayList<>(incident.flags());
    // A small machine would pick another collector by itself.
    if (flags.stream().noneMatch(flag -> flag.matches("-XX:\\+Use\\w+GC"))) {
      flags.add("-XX:+UseG1GC");
    }
    Command java =
        jdk.java("-Xmx256m", "-XX:-CreateCoredumpOnCrash", "-XX:ErrorFile=" + crashLog())
            .with(
                "-Dserver.port=0", "-Dshop.partner=" + partner.port(), "-Djava.io.tmpdir=" + folder)
            .with(flags.toArray())
            .with("-cp", BUILT.resolve("shop.jar") + ":" + BUILT.resolve("lib/*"))
            .in(folder);
    return switch (incident.host()) {
      case SHOP -> java.with("shop.ShopApplication");
      case KIOSK -> java.with("shop.container.Kiosk");
      default -> java.with("shop.services.Services", incident.traffic().get(0).service());
    };
  }

  private void serve(String address) throws IOException, InterruptedException {
    for (Traffic traffic : incident.traffic()) {
      // A service sets itself up when its class is first used, and the ordinary one on its first
      // call.
      String first = traffic.service().replaceFirst("^(?!front\\.Pages)([^/]+)/.*", "$1");
      if (!ask(address, first)) {
        throw new IOException(first + " failed:\n" + jvm().out() + jvm().err());
      }
    }
    for (Traffic traffic : incident.traffic()) {
      for (int i = 0; i < traffic.clients(); i++) {
        clients.execute(() -> keepAsking(address, traffic));
      }
    }
  }

  private void keepAsking(String address, Traffic traffic) {
    try {
      while (jvm().process().isAlive()) {
        // Customers do not come in step.
        Thread.sleep(
            (long) (traffic.pauseMillis() * ThreadLocalRandom.current().nextDouble(0.5, 1.5)));
        try {
          (ask(address, traffic.service()) ? answered : failed).incrementAndGet();
        } catch (IOException e) {
          failed.incrementAndGet();
        }
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean ask(String address, String service) throws IOException, InterruptedException {
    URI uri = URI.create(address + (service.startsWith("/") ? "" : "/do/") + service);
    return client
            .send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.discarding())
            .statusCode()
        == HttpURLConnection.HTTP_OK;
  }

  /** Only now, so that the JVM starts quickly. The rivals end by themselves if the JVM does. */
  private void shareACore() throws IOException {
    Matcher last =
        Pattern.compile("Cpus_allowed_list:.*?(\\d+)\\n")
            .matcher(Files.readString(Path.of("/proc/self/status")));
    String core = last.find() ? last.group(1) : "0";
    Path taskset = Oracles.program("taskset");
    Command.of(taskset, "--all-tasks", "--cpu-list", "--pid", core, target()).run();
    for (int i = 0; i < incident.rivals(); i++) {
      String spin = "while [ -d /proc/" + target() + " ]; do :; done";
      children.add(Command.of(taskset, "--cpu-list", core, "/bin/sh", "-c", spin).start());
    }
  }
}
