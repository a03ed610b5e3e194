package io.stackweave.agent;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.InvocationTargetException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Hands over to the isolated class loader, on a thread of its own. The application's {@code main}
 * waits for {@link #premain}, so that path has no lambda and no string concatenation: the first of
 * either costs tens of milliseconds.
 */
public final class Agent {
  /** What the command line puts before the options when it attaches. */
  public static final String BY_COMMAND = "command:";

  /** The system property in which a start that failed leaves its cause, for the command line. */
  public static final String FAILURE = "io.stackweave.agent.failure";

  /** The launcher sets it when it runs a flat copy of the jar, which needs no loader of ours. */
  private static final String ORIGINAL_JAR = "io.stackweave.agent.original";

  private static final String NAME = "stackweave";
  private static final long LONGEST_WAIT_SECONDS = 30;
  private static final String LIFECYCLE = "io.stackweave.agent.internal.runtime.Lifecycle";
  private static final String COMMAND_LINE = "io.stackweave.agent.internal.cli.Main";
  private static final LazyLoader LOADER = new LazyLoader();

  private Agent() {}

  /** The one loader that holds Stackweave and its libraries, made when it is first asked for. */
  public static Supplier<ClassLoader> loader() {
    return LOADER;
  }

  /** That loader, for a host that hides the jar's path. It starts nothing. */
  public static ClassLoader loaderFrom(Path jar) {
    return LOADER.from(jar);
  }

  /** Starts as {@code -javaagent} does, for a host that has loaded this class in its own way. */
  public static ClassLoader startFrom(Path jar) {
    ClassLoader loader = LOADER.from(jar);
    new Start(Way.LAUNCH, "", null).begin();
    return loader;
  }

  static void premain(String options, Instrumentation instrumentation) throws InterruptedException {
    if (runsCommandLine()) {
      return;
    }
    FirstUseHook.watch(instrumentation, LOADER);
    CountDownLatch sampling = new Start(Way.LAUNCH, options, instrumentation).begin();
    if (maySampleFromStart(options)) {
      boolean unused = sampling.await(LONGEST_WAIT_SECONDS, TimeUnit.SECONDS);
    }
  }

  static void attach(String text) throws ReflectiveOperationException, InterruptedException {
    System.clearProperty(FAILURE);
    boolean command = text.startsWith(BY_COMMAND);
    String options = command ? text.substring(BY_COMMAND.length()) : text;
    // Opens the jar now, since whoever attaches may delete it as soon as this returns.
    Class<?> lifecycle = LOADER.get().loadClass(LIFECYCLE);
    if (!options.isBlank() && (boolean) lifecycle.getMethod("retireIfFailed").invoke(null)) {
      // A class whose initialiser has thrown, as JNA's does, stays broken in its loader.
      LOADER.renew();
    }
    CountDownLatch done = new Start(command ? Way.COMMAND : Way.ATTACH, options, null).begin();
    if (command) {
      // The command then finds either the socket or the failure, and need not poll.
      boolean unused = done.await(LONGEST_WAIT_SECONDS, TimeUnit.SECONDS);
    }
  }

  static void runCommandLine(String[] arguments) throws ReflectiveOperationException {
    String original = System.getProperty(ORIGINAL_JAR);
    (original == null ? LOADER.get() : Agent.class.getClassLoader())
        .loadClass(COMMAND_LINE)
        .getMethod("run", Path.class, String[].class)
        .invoke(null, original == null ? ownJar() : Path.of(original), arguments);
  }

  /**
   * A glance at the settings, so that {@code main} waits for their real reading only if they may
   * ask for samples from its first instruction.
   */
  private static boolean maySampleFromStart(String options) {
    StringBuilder given = new StringBuilder(options);
    for (String name : System.getenv().keySet()) {
      given.append(name.regionMatches(true, 0, NAME, 0, NAME.length()) ? name : "");
    }
    for (String name : System.getProperties().stringPropertyNames()) {
      given.append(name.regionMatches(true, 0, NAME, 0, NAME.length()) ? name : "");
    }
    String all = given.toString().toLowerCase(Locale.ROOT);
    return all.contains("profile") || (all.contains("continuous") && all.contains("delay"));
  }

  /**
   * Whether this JVM is our own command line, which JAVA_TOOL_OPTIONS reaches too. It would
   * otherwise export its profiles as the service's.
   */
  private static boolean runsCommandLine() {
    String classPath = System.getProperty("java.class.path", "");
    // Only with -jar is the class path also the first word of the command.
    if (classPath.isEmpty() || !System.getProperty("sun.java.command", "").startsWith(classPath)) {
      return false;
    }
    try {
      return Files.isSameFile(Path.of(classPath), ownJar());
    } catch (IOException | InvalidPathException notOurs) {
      return false;
    }
  }

  private static Path ownJar() {
    try {
      return Path.of(Agent.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException("Cannot tell where the agent's jar is", e);
    }
  }

  private enum Way {
    LAUNCH,
    ATTACH,
    COMMAND
  }

  private static final class Start implements Runnable {
    private final CountDownLatch done = new CountDownLatch(1);
    private final Way way;
    private final String options;
    private final @Nullable Instrumentation instrumentation;

    Start(Way way, String options, @Nullable Instrumentation instrumentation) {
      this.way = way;
      this.options = options;
      this.instrumentation = instrumentation;
    }

    /** Our threads inherit the root group, and so stay out of the application's thread counts. */
    CountDownLatch begin() {
      ThreadGroup root = Thread.currentThread().getThreadGroup();
      while (root.getParent() != null) {
        root = root.getParent();
      }
      Thread thread = new Thread(root, this, "stackweave-start", 0, false);
      thread.setDaemon(true);
      thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
      thread.start();
      return done;
    }

    @Override
    public void run() {
      try {
        Class<?> lifecycle = LOADER.get().loadClass(LIFECYCLE);
        if (way == Way.LAUNCH) {
          lifecycle
              .getMethod("launch", String.class, Instrumentation.class, CountDownLatch.class)
              .invoke(null, options, instrumentation, done);
        } else {
          String method = way == Way.COMMAND ? "attachForCommand" : "attach";
          lifecycle.getMethod(method, String.class).invoke(null, options);
        }
      } catch (Throwable failure) {
        // No MBean can say it, and the application's handler of uncaught exceptions might exit.
        Throwable cause =
            failure instanceof InvocationTargetException ? failure.getCause() : failure;
        System.setProperty(FAILURE, String.valueOf(cause));
        System.err.println("Stackweave did not start: " + cause);
      } finally {
        done.countDown();
      }
    }
  }

  private static final class LazyLoader implements Supplier<ClassLoader> {
    private @Nullable IsolatedLoader loader;

    @Override
    public synchronized ClassLoader get() {
      return loader == null ? from(ownJar()) : loader;
    }

    synchronized void renew() {
      loader = new IsolatedLoader(Objects.requireNonNull(loader));
    }

    synchronized ClassLoader from(Path jar) {
      if (loader == null) {
        try {
          loader = new IsolatedLoader(jar);
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
      return loader;
    }
  }
}
