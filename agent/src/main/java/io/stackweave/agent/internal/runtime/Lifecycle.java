package io.stackweave.agent.internal.runtime;

import io.stackweave.Settings;
import io.stackweave.agent.internal.control.ControlServer;
import io.stackweave.agent.internal.control.Profiler;
import io.stackweave.agent.internal.options.AgentOptions;
import io.stackweave.internal.session.Engines;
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
 * may touch JMX or a logger: each of them settles the JVM's LogManager for good.
 *
 * <p>This object's monitor guards its fields, and is never held while services open or close.
 */
public final class Lifecycle {
  private static final Duration DEFAULT_DELAY = Duration.ofSeconds(1);
  private static final Duration LONGEST_LAUNCH = Duration.ofMinutes(1);
  private static final Lifecycle INSTANCE = new Lifecycle();

  private final Set<String> problems = new CopyOnWriteArraySet<>();
  private final CountDownLatch attachment = new CountDownLatch(1);
  private final Map<String, String> options = new LinkedHashMap<>();
  private volatile @Nullable Services services;
  private volatile @Nullable ControlServer control;
  private volatile @Nullable WholeRunProfile profile;
  private boolean profileAskedFor;
  private boolean hooked;
  private boolean ended;

  private Lifecycle() {}

  /**
   * Starts for {@code -javaagent}. Like the next two, it runs on a thread of its own.
   *
   * @param sampling counted down once all that should sample from the start does so
   */
  public static void launch(
      String options, @Nullable Instrumentation instrumentation, CountDownLatch sampling)
      throws InterruptedException {
    INSTANCE.accept(AgentOptions.parse(options));
    Duration delay = INSTANCE.startDelay();
    INSTANCE.beginProfile();
    if (delay.isZero() && Engines.worksUnasked(INSTANCE.settings())) {
      INSTANCE.services().startUnlessTaken();
    }
    sampling.countDown();
    INSTANCE.await(delay, instrumentation);
    if (INSTANCE.profile == null) {
      INSTANCE.services().publish();
    } else {
      INSTANCE.services().publishWhenWanted();
    }
    INSTANCE.listenIfAble(false);
  }

  /** Starts in a running JVM, which has no reason to wait. */
  public static void attach(String options) {
    INSTANCE.accept(AgentOptions.parse(options));
    INSTANCE.attachment.countDown();
    INSTANCE.beginProfile();
    INSTANCE.services().publish();
    INSTANCE.listenIfAble(true);
  }

  /** Opens only the socket. The command's request then loads what it needs. */
  public static void attachForCommand(String options) throws IOException {
    INSTANCE.accept(AgentOptions.parse(options));
    INSTANCE.attachment.countDown();
    INSTANCE.listen();
  }

  /** Closes a Stackweave that has failed to load, to make room for another try. */
  public static boolean retireIfFailed() {
    Services services = INSTANCE.services;
    boolean failed = services != null && services.failed();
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

  private Duration startDelay() {
    try {
      return settings().duration("start-delay", DEFAULT_DELAY);
    } catch (IllegalArgumentException bad) {
      problems.add(String.valueOf(bad.getMessage()));
      return DEFAULT_DELAY;
    }
  }

  private void await(Duration delay, @Nullable Instrumentation instrumentation)
      throws InterruptedException {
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

  private void beginProfile() {
    Settings settings = settings();
    synchronized (this) {
      if (profileAskedFor || !WholeRunProfile.isAskedFor(settings)) {
        return;
      }
      profileAskedFor = true;
    }
    problems.forEach(WholeRunProfile::report);
    try {
      profile = WholeRunProfile.start(settings, services());
    } catch (IOException | IllegalArgumentException | IllegalStateException e) {
      String problem = "No profile is taken. " + e.getMessage();
      problems.add(problem);
      WholeRunProfile.report(problem);
    }
  }

  /** They are closed from the start if the JVM is exiting. From here on, the settings stand. */
  private synchronized Services services() {
    Services known = services;
    if (known == null) {
      known = new Services(settings(), this::statusLines);
      if (ended || !hookShutdown()) {
        known.close();
      }
      services = known;
    }
    return known;
  }

  private Profiler forCommand() {
    return services().forCommand();
  }

  private void listenIfAble(boolean attached) {
    try {
      if (attached || settings().flag("command-socket", false)) {
        listen();
      }
    } catch (IllegalArgumentException bad) {
      problems.add(String.valueOf(bad.getMessage()));
    } catch (IOException e) {
      problems.add("the command line cannot connect, since no socket can be made in /tmp: " + e);
    }
  }

  /** A server whose socket a cleaner of /tmp has taken away is replaced. */
  private void listen() throws IOException {
    ControlServer unreachable;
    synchronized (this) {
      unreachable = control;
      if (ended || !hookShutdown() || (unreachable != null && unreachable.isReachable())) {
        return;
      }
      control = ControlServer.open(this::forCommand, problems::add);
    }
    if (unreachable != null) {
      unreachable.close();
    }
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

  private void end() {
    synchronized (this) {
      ended = true;
    }
    if (profile != null) {
      profile.finish();
    }
    if (control != null) {
      control.close();
    }
    if (services != null) {
      services.close();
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
