package shop;

/** Makes concurrent requests wait for a monitor. */
final class Ledger {
  private static final Ledger BOOK = new Ledger();

  private long entries;

  private Ledger() {}

  static long post(int millis) throws InterruptedException {
    long start = System.nanoTime();
    synchronized (BOOK) {
      Truth.add("Ledger.post", "blockedNanos", System.nanoTime() - start);
      return BOOK.write(millis);
    }
  }

  private long write(int millis) throws InterruptedException {
    Thread.sleep(millis);
    return ++entries;
  }
}
