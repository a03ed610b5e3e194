package io.stackweave.agent.internal.runtime;

import io.stackweave.Settings;
import io.stackweave.agent.internal.control.ControlServer;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The agent from its first load to the JVM's end. Until the start delay has passed, nothing here
 * may touch JMX, JNA, Caffeine or a logger: each of them settles the JVM's LogManager for good.
 */
public final class Lifecycle {
  private static final Duration DEFAULT_DELAY = Duration.ofSeconds(1);
  private static final Duration LONGEST_LAUNCH = Duration.ofMinutes(1);
  private static final Duration LONGEST_OPENING = Duration.ofSeconds(5);
  private static final Lifecycle INSTANCE = new Lifecycle();

  private final Set<String> problems = new CopyOnWriteArraySet<>();
  private final CountDownLatch attachment = new CountDownLatch(1);
  private final Map<String, String> options = new LinkedHashMap<>();
  private @Nullable Services services;
  private @Nullable ControlServer control;
  private volatile CountDownLatch opening = new CountDownLatch(0);
  private boolean hooked;
  private volatile boolean failed;
  private volatile boolean ended;

  private Lifecycle() {}

  /**
   * Runs on a thread of its own, once for each time that the agent is loaded.
   *
   * @param attached whether it was loaded into a running JVM, which has no reason to wait
   */
  public static void start(
      String options, boolean attached, @Nullable Instrumentation instrumentation)
      throws InterruptedException {
    INSTANCE.accept(AgentOptions.parse(options));
    if (attached) {
      INSTANCE.attachment.countDown();
    } else {
      INSTANCE.delay(instrumentation);
    }
    INSTANCE.open(attached);
  }

  /** Closes a Stackweave that has failed to load, to make room for another try. */
  public static boolean retireIfFailed() {
    boolean failed = INSTANCE.failed;
    if (failed) {
      INSTANCE.end();
    }
    return failed;
  }

  private synchronized void accept(AgentOptions given) {
    problems.addAll(given.problems());
    if (services == null) {
      options.putAll(given.values());
    } else if (!options.entrySet().containsAll(given.values().entrySet())) {
      problems.add(
          "already running, so these options were ignored: "
              + String.join(", ", given.values().keySet()));
    }
  }

  private void delay(@Nullable Instrumentation instrumentation) throws InterruptedException {
    Duration delay = DEFAULT_DELAY;
    try {
      delay = settings().duration("start-delay", DEFAULT_DELAY);
    } catch (IllegalArgumentException bad) {
      problems.add(String.valueOf(bad.getMessage()));
    }
    if (!delay.isZero() && instrumentation != null) {
      awaitLauncher(instrumentation);
    }
    boolean unused = attachment.await(delay.toNanos(), TimeUnit.NANOSECONDS);
  }

  /** Another agent's premain may take seconds, and the delay is meant to count from main. */
  private void awaitLauncher(Instrumentation instrumentation) throws InterruptedException {
    if (!"SUN_STANDARD".equals(System.getProperty("sun.java.launcher"))) {
      return;
    }
    long start = System.nanoTime();
    while (Arrays.stream(instrumentation.getInitiatedClasses(null))
        .noneMatch(loaded -> loaded.getName().equals("sun.launcher.LauncherHelper"))) {
      if (attachment.await(100, TimeUnit.MILLISECONDS)
          || System.nanoTime() - start > LONGEST_LAUNCH.toNanos()) {
        return;
      }
    }
  }

  private synchronized void open(boolean attached) {
    Settings settings = settings();
    opening = new CountDownLatch(1);
    try {
      if (ended || !hookShutdown()) {
        return;
      }
      if (services == null) {
        services = Services.open(settings, this::statusLines);
        failed = !services.available();
      }
    } finally {
      opening.countDown();
    }
    try {
      if (attached || settings.flag("command-socket", false)) {
        listen();
      }
    } catch (IllegalArgumentException bad) {
      problems.add(String.valueOf(bad.getMessage()));
    } catch (IOException e) {
      problems.add("the command line cannot connect, since /tmp takes no socket: " + e);
    }
  }

  private void listen() throws IOException {
    if (control != null && control.isReachable()) {
      return;
    }
    if (control != null) {
      control.close();
    }
    control = ControlServer.open();
  }

  private boolean hookShutdown() {
    try {
      if (!hooked) {
        Runtime.getRuntime().addShutdownHook(new Thread(this::end, "stackweave-shutdown"));
        hooked = true;
      }
      return true;
    } catch (IllegalStateException alreadyShuttingDown) {
      return false;
    }
  }

  /** A start that is stuck, say behind the dynamic loader's lock, must not keep the JVM alive. */
  private void end() {
    ended = true;
    try {
      if (opening.await(LONGEST_OPENING.toNanos(), TimeUnit.NANOSECONDS)) {
        close();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void close() {
    if (control != null) {
      control.close();
    }
    if (services != null) {
      services.close();
      services = null;
    }
  }

  private synchronized Settings settings() {
    Settings settings = Settings.fromEnvironment().with(options);
    // Who gives no agent option may have no way to, as under the OpenTelemetry Java agent.
    return options.isEmpty() ? settings : settings.spelledWith("");
  }

  private List<String> statusLines() {
    return problems.stream().map(problem -> "Agent: " + problem).toList();
  }
}
