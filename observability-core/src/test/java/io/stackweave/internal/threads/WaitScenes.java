package io.stackweave.internal.threads;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import io.stackweave.Capture;
import io.stackweave.Stackweave;
import io.stackweave.Ways;
import io.stackweave.testing.Loom;
import java.io.FileInputStream;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.junit.jupiter.api.function.Executable;

/** A child JVM that gets a thread stuck in every way, and writes its dumps into a folder. */
final class WaitScenes {
  static final List<String> MUTEX_KINDS =
      List.of("normal", "recursive", "checked", "adaptive", "robust", "inherit", "shared");

  private static final List<Integer> TIDS = new ArrayList<>();

  private WaitScenes() {}

  static final class Ledger {}

  static final class Journal {}

  static native Pointer new_mutex(String kind);

  static native void lock(Pointer mutex);

  static native void unlock(Pointer mutex);

  static native void lock_within_an_hour(Pointer mutex);

  static native void lock_on_a_thread_that_ends(Pointer mutex);

  static native void lock_on_a_native_thread(Pointer mutex);

  static native void wait_on_a_lookalike(Pointer held, int throughLibc);

  static native void poll_file(String path);

  static native int own_tid();

  public static void main(String[] args) throws Exception {
    Path folder = Path.of(args[1]);
    Native.register(args[0]);
    try (Stackweave stackweave = Ways.open()) {
      mixedDeadlock();
      javaDeadlock();
      abandoned(
          "platform",
          body -> {
            Thread thread = new Thread(body, "quit-platform");
            thread.start();
            return thread;
          });
      if (Runtime.version().feature() >= 21) {
        abandoned("virtual", body -> Loom.start("quit-virtual", body));
      }
      mutexes();
      notHeldUp();
      descriptors(folder);
      awaitStillness();
      Capture all = stackweave.snapshot("");
      Files.writeString(folder.resolve("all"), all.render("text"));
      Files.writeString(
          folder.resolve("some"), stackweave.snapshot("bystander,wants-normal").render("text"));
      System.out.println("ready");
      System.in.read();
    }
  }

  private static void mixedDeadlock() {
    Ledger ledger = new Ledger();
    Pointer mutex = new_mutex("normal");
    Phaser holding = new Phaser(3);
    start(
        "reader",
        () -> {
          synchronized (ledger) {
            holding.arriveAndAwaitAdvance();
            lock(mutex);
          }
        });
    start(
        "flusher",
        () -> {
          lock(mutex);
          holding.arriveAndAwaitAdvance();
          enter(ledger);
        });
    holding.arriveAndAwaitAdvance();
    start("bystander", () -> enter(ledger));
  }

  private static void javaDeadlock() {
    Journal journal = new Journal();
    ReentrantLock lock = new ReentrantLock();
    Phaser holding = new Phaser(2);
    start(
        "java-one",
        () -> {
          synchronized (journal) {
            holding.arriveAndAwaitAdvance();
            lock.lockInterruptibly();
          }
        });
    start(
        "java-two",
        () -> {
          lock.lockInterruptibly();
          holding.arriveAndAwaitAdvance();
          enter(journal);
        });
  }

  @SuppressWarnings("LockNotBeforeTry")
  private static void abandoned(String kind, Function<Runnable, Thread> starter)
      throws InterruptedException {
    ReentrantLock lock = new ReentrantLock();
    starter.apply(lock::lock).join();
    start("after-" + kind, lock::lock);
  }

  private static void mutexes() {
    List<Pointer> held = MUTEX_KINDS.stream().map(WaitScenes::new_mutex).toList();
    Phaser holding = new Phaser(2);
    start(
        "holder",
        () -> {
          held.forEach(WaitScenes::lock);
          holding.arrive();
          Thread.sleep(Long.MAX_VALUE);
        });
    holding.arriveAndAwaitAdvance();
    for (int i = 0; i < held.size(); i++) {
      Pointer mutex = held.get(i);
      start("wants-" + MUTEX_KINDS.get(i), () -> lock(mutex));
    }
    start("wants-timed", () -> lock_within_an_hour(held.get(0)));
    start("lookalike-libc", () -> wait_on_a_lookalike(held.get(0), 1));
    start("lookalike-inline", () -> wait_on_a_lookalike(held.get(0), 0));

    Pointer orphan = new_mutex("normal");
    Pointer ofNativeThread = new_mutex("normal");
    Pointer own = new_mutex("normal");
    lock_on_a_native_thread(ofNativeThread);
    lock_on_a_thread_that_ends(orphan);
    start("wants-orphan", () -> lock(orphan));
    start("wants-from-c", () -> lock(ofNativeThread));
    start("locks-twice", () -> List.of(own, own).forEach(WaitScenes::lock));
  }

  @SuppressWarnings("WaitNotInLoop")
  private static void notHeldUp() {
    Object signal = new Object();
    Phaser inside = new Phaser(2);
    start(
        "awaits-signal",
        () -> {
          synchronized (signal) {
            inside.arrive();
            signal.wait();
          }
        });
    start(
        "keeps-monitor",
        () -> {
          inside.arriveAndAwaitAdvance();
          synchronized (signal) {
            Thread.sleep(Long.MAX_VALUE);
          }
        });

    List<ReentrantLock> locks = List.of(new ReentrantLock(), new ReentrantLock());
    Phaser holding = new Phaser(2);
    for (int i = 0; i < 2; i++) {
      int own = i;
      start(
          "patient-" + i,
          () -> {
            locks.get(own).lockInterruptibly();
            holding.arriveAndAwaitAdvance();
            locks.get(1 - own).tryLock(1, TimeUnit.HOURS);
          });
    }
  }

  private static void descriptors(Path folder) throws Exception {
    ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
    Socket accepted = server.accept();
    Files.writeString(folder.resolve("ports"), server.getLocalPort() + " " + client.getLocalPort());
    start("tcp-accept", () -> List.of(accepted, server.accept()).forEach(System.out::println));
    start("tcp-read", () -> client.getInputStream().read());
    ServerSocketChannel unix = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    unix.bind(UnixDomainSocketAddress.of(folder.resolve("a socket")));
    start("unix-accept", unix::accept);

    String unopened = folder.resolve("unopened").toString();
    String silent = folder.resolve("silent").toString();
    new ProcessBuilder("mkfifo", unopened, silent).start().waitFor();
    start("fifo-open", () -> new FileInputStream(unopened).close());
    start("fifo-read", () -> new RandomAccessFile(silent, "rw").read());
    start("fifo-poll", () -> poll_file(silent));
  }

  /** Until every scene's thread is seen blocked at the same place several times in a row. */
  private static void awaitStillness() throws InterruptedException {
    List<Long> last = List.of();
    for (int same = 0; same < 5; ) {
      Thread.sleep(20);
      List<Long> now =
          TIDS.stream()
              .map(tid -> TaskFiles.OWN.systemCall(tid).map(SystemCall::sp).orElse(0L))
              .toList();
      same = now.equals(last) && !now.contains(0L) ? same + 1 : 0;
      last = now;
    }
  }

  private static void enter(Object monitor) {
    synchronized (monitor) {
      LockSupport.park();
    }
  }

  private static int start(String name, Executable scene) {
    AtomicInteger tid = new AtomicInteger();
    Runnable body =
        () -> {
          tid.set(own_tid());
          try {
            scene.execute();
          } catch (Throwable e) {
            System.err.println(name + " failed: " + e);
          }
          Runtime.getRuntime().halt(1);
        };
    Thread thread = new Thread(body, name);
    thread.setDaemon(true);
    thread.start();
    while (tid.get() == 0) {
      LockSupport.parkNanos(1_000_000);
    }
    TIDS.add(tid.get());
    return tid.get();
  }
}
