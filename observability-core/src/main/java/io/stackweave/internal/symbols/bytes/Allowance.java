package io.stackweave.internal.symbols.bytes;

/** The heap that one table may take while it is built, whatever its file claims. */
public final class Allowance {
  private final long limit;
  private volatile long spent;

  public Allowance(long limit) {
    this.limit = limit;
  }

  public synchronized void spend(long bytes) {
    if (bytes > limit - spent) {
      throw new BadFileException(
          "a table needs more than " + (limit >> 10) + " KB; raise symbols.cache-size");
    }
    spent += bytes;
  }

  /** What is left, for something that may be thrown away. Spending it costs this one nothing. */
  public Allowance onTrial() {
    return new Allowance(left());
  }

  public long spent() {
    return spent;
  }

  public long left() {
    return limit - spent;
  }
}
