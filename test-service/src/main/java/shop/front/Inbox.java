package shop.front;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import shop.services.Partner;

/** Consumers with little to consume: of a queue, in turn, of a monitor, and of a long poll. */
@SuppressWarnings("FutureReturnValueIgnored") // They run until the job ends.
public final class Inbox {
  private static final BlockingQueue<String> MESSAGES = new LinkedBlockingQueue<>();
  private static final Deque<String> RECEIPTS = new ArrayDeque<>();
  private static final Object TURN = new Object();

  private Inbox() {}

  public static void run() throws InterruptedException {
    ExecutorService consumers = Executors.newCachedThreadPool();
    for (int i = 0; i < 12; i++) {
      consumers.submit(Inbox::consume);
    }
    for (int i = 0; i < 4; i++) {
      consumers.submit(Inbox::consumeInTurn);
    }
    consumers.submit(Inbox::file);
    consumers.submit(Inbox::file);
    consumers.submit(Inbox::poll);
    while (true) {
      Thread.sleep(7_000);
      MESSAGES.put("tick");
    }
  }

  private static Void consume() throws InterruptedException {
    while (true) {
      String message = MESSAGES.take();
      synchronized (RECEIPTS) {
        RECEIPTS.add(message);
        RECEIPTS.notifyAll();
      }
    }
  }

  private static Void consumeInTurn() throws InterruptedException {
    while (true) {
      synchronized (TURN) {
        MESSAGES.take();
      }
    }
  }

  private static Void file() throws InterruptedException {
    synchronized (RECEIPTS) {
      while (true) {
        RECEIPTS.clear();
        RECEIPTS.wait();
      }
    }
  }

  private static Void poll() throws IOException {
    while (true) {
      Partner.url(20_000).openStream().close();
      MESSAGES.add("news");
    }
  }
}
