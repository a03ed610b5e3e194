package io.stackweave.agent.waits;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.Comparator;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.RecursiveAction;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;

/** Executors of each kind, whose one worker is stuck, with known tasks in their queues. */
@SuppressWarnings("FutureReturnValueIgnored") // None of them ever runs.
public final class Backlogs {
  private Backlogs() {}

  interface Mailer {
    void mail();
  }

  static final class Post implements Mailer {
    @Override
    public void mail() {}
  }

  static final class Report implements Callable<String> {
    @Override
    public String call() {
      return "";
    }
  }

  @SuppressWarnings("serial")
  static final class Split extends RecursiveAction {
    @Override
    protected void compute() {}
  }

  /** With an argument, it makes the executors of Tomcat and Netty too. */
  public static void main(String[] args) throws Exception {
    ExecutorService linked = pool("linked", new LinkedBlockingQueue<>());
    repeat(30, () -> linked.submit(new Report()));
    repeat(20, () -> CompletableFuture.supplyAsync(Backlogs::price, linked));
    repeat(10, () -> CompletableFuture.completedFuture(1).thenApplyAsync(Backlogs::tax, linked));
    repeat(5, () -> linked.submit(new Report()).cancel(false));

    ExecutorService array = pool("array", new ArrayBlockingQueue<>(16));
    Mailer mailer = new Post();
    repeat(7, () -> array.execute(mailer::mail));

    ExecutorService deque = pool("deque", new LinkedBlockingDeque<>());
    Runnable passesOn = () -> tax(args.length);
    passesOn.run();
    repeat(3, () -> deque.execute(passesOn));

    ExecutorService transfer = pool("transfer", new LinkedTransferQueue<>());
    repeat(4, () -> transfer.execute(withContext(Backlogs::price)));

    ExecutorService priority =
        pool("priority", new PriorityBlockingQueue<>(4, Comparator.comparing(Object::hashCode)));
    Runnable annotated = LibraryExecutors.annotated(mailer, "mail");
    repeat(6, () -> priority.execute(annotated));

    ExecutorService million = pool("million", new LinkedBlockingQueue<>());
    repeat(1_000_000, () -> million.execute(Backlogs::price));

    ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, named("timer"));
    block(timer);
    repeat(8, () -> timer.schedule(Backlogs::price, 0, SECONDS));
    repeat(100, () -> timer.schedule(new Report(), 1, HOURS));
    new ScheduledThreadPoolExecutor(1, named("later")).schedule(new Report(), 1, HOURS);

    ForkJoinPool forked = new ForkJoinPool(1, Backlogs::forker, null, false);
    block(forked);
    repeat(9, () -> forked.execute(new Split()));
    repeat(2, () -> forked.submit(new Report()));

    for (String library : args) {
      Executor executor = LibraryExecutors.make(library, named(library));
      block(executor);
      repeat(1_500, () -> executor.execute(Backlogs::price));
    }
    System.out.println("ready");
    new CountDownLatch(1).await();
  }

  static int price() {
    return 1;
  }

  static int tax(int price) {
    return price;
  }

  private static Runnable withContext(Runnable task) {
    return () -> {
      Thread.interrupted();
      task.run();
    };
  }

  private static ExecutorService pool(String name, BlockingQueue<Runnable> queue) {
    ExecutorService pool = new ThreadPoolExecutor(1, 1, 0, SECONDS, queue, named(name));
    block(pool);
    return pool;
  }

  private static ThreadFactory named(String name) {
    return worker -> new Thread(withContext(worker), name + "-1");
  }

  private static ForkJoinWorkerThread forker(ForkJoinPool pool) {
    ForkJoinWorkerThread thread = ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool);
    thread.setName("forked-1");
    return thread;
  }

  private static void block(Executor executor) {
    Semaphore started = new Semaphore(0);
    executor.execute(
        () -> {
          started.release();
          new Semaphore(0).acquireUninterruptibly();
        });
    started.acquireUninterruptibly();
  }

  private static void repeat(int times, Runnable action) {
    for (int i = 0; i < times; i++) {
      action.run();
    }
  }
}
