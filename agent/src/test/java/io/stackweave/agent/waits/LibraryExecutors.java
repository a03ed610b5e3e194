package io.stackweave.agent.waits;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** Executors of one thread, from libraries that only the child has on its class path. */
final class LibraryExecutors {
  private LibraryExecutors() {}

  /** What Spring's scheduler runs for an annotated method. */
  static Runnable annotated(Object bean, String method) throws ReflectiveOperationException {
    return Class.forName("org.springframework.scheduling.support.ScheduledMethodRunnable")
        .asSubclass(Runnable.class)
        .getConstructor(Object.class, String.class)
        .newInstance(bean, method);
  }

  static Executor make(String library, ThreadFactory threads) throws ReflectiveOperationException {
    if (library.equals("netty")) {
      return Class.forName("io.netty.channel.nio.NioEventLoopGroup")
          .asSubclass(Executor.class)
          .getConstructor(int.class, ThreadFactory.class)
          .newInstance(1, threads);
    }
    if (library.equals("jetty")) {
      Class<?> type = Class.forName("org.eclipse.jetty.util.thread.QueuedThreadPool");
      Object pool = type.getConstructor(int.class, int.class).newInstance(1, 1);
      type.getMethod("setName", String.class).invoke(pool, library);
      type.getMethod("setReservedThreads", int.class).invoke(pool, 0);
      type.getMethod("start").invoke(pool);
      return (Executor) pool;
    }
    String tomcat = "org.apache.tomcat.util.threads.";
    Object queue = Class.forName(tomcat + "TaskQueue").getConstructor().newInstance();
    Object factory =
        Class.forName(tomcat + "TaskThreadFactory")
            .getConstructor(String.class, boolean.class, int.class)
            .newInstance(library + "-", true, Thread.NORM_PRIORITY);
    return Class.forName(tomcat + "ThreadPoolExecutor")
        .asSubclass(Executor.class)
        .getConstructor(
            int.class,
            int.class,
            long.class,
            TimeUnit.class,
            BlockingQueue.class,
            ThreadFactory.class)
        .newInstance(1, 1, 0, TimeUnit.SECONDS, queue, factory);
  }
}
