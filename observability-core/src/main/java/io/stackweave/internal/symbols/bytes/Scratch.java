package io.stackweave.internal.symbols.bytes;

import java.util.ArrayList;
import java.util.List;

/** Lists that one table after another is built in, so that building one leaves no garbage. */
public final class Scratch {
  private final List<Longs> lists = new ArrayList<>();
  private Allowance allowance = new Allowance(0);
  private int taken;

  /** Takes back every list. Whatever was built in them must not be read again. */
  public void begin(Allowance next) {
    allowance = next;
    taken = 0;
  }

  /** An empty list. Asked for in the same order, each has about the right size already. */
  public Longs take() {
    if (taken == lists.size()) {
      lists.add(new Longs(allowance));
    }
    return lists.get(taken++).reuse(allowance);
  }
}
