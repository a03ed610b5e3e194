import java.util.ArrayDeque;
import java.util.Queue;

/**
 * A service that soon stops answering, although it has no deadlock. docs/guides/hang.md finds out
 * why. Run it with: java -XX:+UseSerialGC -Xmx64m examples/troubles/Hang.java
 */
public final class Hang {
  private static volatile long lastQuote;

  private Hang() {}

  public static void main(String[] arguments) throws InterruptedException {
    System.out.println("process " + ProcessHandle.current().pid());
    new Thread(Hang::quoteLoans, "loan-quotes").start();
    Queue<byte[]> recent = new ArrayDeque<>();
    for (long served = 1; ; served++) {
      recent.add(new byte[1 << 20]);
      if (recent.size() > 8) {
        recent.remove();
      }
      if (served % 20 == 0) {
        System.out.println("served " + served + " requests");
      }
      Thread.sleep(25);
    }
  }

  private static void quoteLoans() {
    for (int customer = 0; ; customer++) {
      int months = customer < 200_000 ? 12 + customer % 348 : Integer.MAX_VALUE;
      lastQuote = balanceAfter(months, 250_000_00L + customer);
    }
  }

  private static long balanceAfter(int months, long cents) {
    long owed = cents;
    for (int month = 0; month < months; month++) {
      owed = (owed + owed / (240 + month % 7)) % (cents + 1) + cents / (owed + 1);
    }
    return owed;
  }
}
