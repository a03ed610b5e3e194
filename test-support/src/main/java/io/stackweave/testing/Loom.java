package io.stackweave.testing;

import java.lang.reflect.Method;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;

/** Starts virtual threads by reflection, since the tests are compiled for JDK 17. */
public final class Loom {
  private static final ThreadFactory FACTORY = factory();

  private Loom() {}

  /** The name may be empty. */
  public static Thread start(String name, Runnable body) {
    Thread thread = FACTORY.newThread(body);
    thread.setName(name);
    thread.start();
    return thread;
  }

  /** Gives each task an unnamed virtual thread. */
  public static ExecutorService executor() {
    try {
      return (ExecutorService)
          Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("virtual threads need JDK 21", e);
    }
  }

  private static ThreadFactory factory() {
    try {
      Method ofVirtual = Thread.class.getMethod("ofVirtual");
      return (ThreadFactory)
          Class.forName("java.lang.Thread$Builder")
              .getMethod("factory")
              .invoke(ofVirtual.invoke(null));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("virtual threads need JDK 21", e);
    }
  }
}
