package io.stackweave.agent;

import io.stackweave.agent.spans.FirstUseHook;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.InvocationTargetException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Hands over to the isolated class loader, on a thread of its own. The application's {@code main}
 * waits for {@link #premain}, so that path has no lambda and no string concatenation: the first of
 * either costs tens of milliseconds.
 */
public final class Agent {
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
    start(new Start("", false, null));
    return loader;
  }

  static void premain(String options, Instrumentation instrumentation) {
    FirstUseHook.watch(instrumentation, LOADER);
    start(new Start(options, false, instrumentation));
  }

  static void attach(String options) throws ReflectiveOperationException {
    // Opens the jar now, since whoever attaches may delete it as soon as this returns.
    Class<?> lifecycle = LOADER.get().loadClass(LIFECYCLE);
    if (!options.isBlank() && (boolean) lifecycle.getMethod("retireIfFailed").invoke(null)) {
      // A class whose initialiser has thrown, as JNA's does, stays broken in its loader.
      LOADER.renew();
    }
    start(new Start(options, true, null));
  }

  static void runCommandLine(String[] arguments) throws ReflectiveOperationException {
    LOADER
        .get()
        .loadClass(COMMAND_LINE)
        .getMethod("run", Path.class, String[].class)
        .invoke(null, ownJar(), arguments);
  }

  /** Our threads inherit the root group, and so stay out of the application's thread counts. */
  private static void start(Start start) {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    Thread thread = new Thread(root, start, "stackweave-start", 0, false);
    thread.setDaemon(true);
    thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
    thread.start();
  }

  private static Path ownJar() {
    try {
      return Path.of(Agent.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException("Cannot tell where the agent's jar is", e);
    }
  }

  private record Start(String options, boolean attached, @Nullable Instrumentation instrumentation)
      implements Runnable {
    @Override
    public void run() {
      try {
        LOADER
            .get()
            .loadClass(LIFECYCLE)
            .getMethod("start", String.class, boolean.class, Instrumentation.class)
            .invoke(null, options, attached, instrumentation);
      } catch (Throwable failure) {
        // No MBean can say it, and the application's handler of uncaught exceptions might exit.
        Throwable cause =
            failure instanceof InvocationTargetException ? failure.getCause() : failure;
        System.err.println("Stackweave did not start: " + cause);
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
