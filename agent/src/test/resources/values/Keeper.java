import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URL;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;

/** Waits with an object of each well-known kind, and with secrets under all sorts of names. */
public class Keeper {
  static final CountDownLatch arrived = new CountDownLatch(3);
  static volatile int sink;

  static class Account {
    int a = 1, b = 2, c = 3, d = 4, e = 5;
    String apiKey;
  }

  public static void main(String[] arguments) throws Exception {
    String secret = new StringBuilder("detnalp").reverse().toString();
    Account account = new Account();
    account.apiKey = secret + "-2";
    new Thread(() -> pass(secret + "-1", account.apiKey), "other").start();
    new Thread(
            () ->
                logIn(
                    secret + "-1",
                    account,
                    "https://me:" + secret + "-3@db/x?a=1&token=" + secret + "-4",
                    new AbstractMap.SimpleEntry<>("Authorization", secret + "-5")),
            "login")
        .start();
    new Thread(Keeper::show, "shower").start();
    arrived.await();
    System.out.println("ready");
    while (System.in.available() == 0) {
      for (int step = 0; step < 1_000_000; step++) {
        sink += step;
      }
      Thread.sleep(10);
    }
  }

  static void logIn(String password, Account account, String address, Map.Entry<?, ?> header) {
    pass(password, "sent " + password + " to " + URI.create(address).getUserInfo());
  }

  static void show() {
    try {
      URI uri = URI.create("https://example.org/a?b=c");
      URL url = uri.toURL();
      Path path = Paths.get("/var/log");
      File file = new File("/etc/hosts");
      Object socket =
          new InetSocketAddress(InetAddress.getByAddress("db", new byte[] {10, 0, 0, -56}), 5432);
      Object six = InetAddress.getByName("::1");
      List<Integer> list = new ArrayList<>(Arrays.asList(1, 2, 3));
      Collection<?> set = Collections.unmodifiableSet(new HashSet<>(list));
      Collection<?> deque = new ArrayDeque<>(list);
      Map<?, ?> map = new ConcurrentHashMap<>(Collections.singletonMap(1, 2));
      String[][] grid = new String[2][3];
      Character quote = '\'';
      double nothing = Double.NaN;
      String page = String.join("", Collections.nCopies(10_000, "\u20ac"));
      pass("", "");
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  static void pass(String word, String message) {
    arrived.countDown();
    try {
      Thread.sleep(Long.MAX_VALUE);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
