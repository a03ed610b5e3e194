import java.io.File;
import java.io.FileInputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.FileChannel;
import java.nio.channels.Pipe;
import java.nio.channels.Selector;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Leaks a known number of threads and descriptors when its folder gets a file "go". Java 8. */
public class Leaky {
  static final List<Object> KEPT = new ArrayList<>();
  static File folder, file;
  static ServerSocket server;

  /** Leaks 14 descriptors and 2 threads, and ends as many again. */
  static native void natively();

  /** Leaks 50 descriptors without the C library's functions for that. */
  static native void bySystemCall();

  public static void main(String[] arguments) throws Exception {
    folder = new File(arguments[0]);
    file = new File(folder, "ledger.txt");
    file.createNewFile();
    server = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
    tidy();
    System.out.println("ready");
    while (!new File(folder, "go").exists()) {
      Thread.sleep(10);
    }
    System.load(arguments[1]);
    if (arguments[2].equals("unseen")) {
      bySystemCall();
    } else {
      leak();
    }
    System.out.println("leaked to port " + server.getLocalPort() + ".");
    Thread.sleep(Long.MAX_VALUE);
  }

  static void leak() throws Exception {
    for (int i = 0; i < 20; i++) {
      forgetFiles();
      forgetSocket();
      forgetPipe();
      forgetSelector();
      forgetPools();
      tidy();
    }
    natively();
    // On JDK 8 the child closes every descriptor while it shares this process's memory.
    new ProcessBuilder("/bin/true").inheritIO().start().waitFor();
  }

  static void forgetFiles() throws Exception {
    for (int i = 0; i < 10; i++) {
      KEPT.add(i % 2 == 0 ? new FileInputStream(file) : FileChannel.open(file.toPath()));
    }
  }

  static void forgetSocket() throws Exception {
    KEPT.add(new Socket(server.getInetAddress(), server.getLocalPort()));
    server.accept().close();
  }

  static void forgetPipe() throws Exception {
    KEPT.add(Pipe.open());
  }

  static void forgetSelector() throws Exception {
    KEPT.add(Selector.open());
  }

  static void forgetPools() throws Exception {
    for (int i = 0; i < 3; i++) {
      ExecutorService pool = Executors.newFixedThreadPool(1);
      pool.submit(() -> {}).get();
      KEPT.add(pool);
    }
  }

  static void tidy() throws Exception {
    new FileInputStream(file).close();
    Files.newDirectoryStream(folder.toPath()).close();
    Selector.open().close();
    new Socket(server.getInetAddress(), server.getLocalPort()).close();
    server.accept().close();
    Thread brief = new Thread(() -> {});
    brief.start();
    brief.join();
  }
}
