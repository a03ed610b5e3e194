package io.stackweave.internal.hotspot;

import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Runs a cache's evictions once for many insertions, on the thread that inserts. Run for each, they
 * cost more than reading what is cached. Caffeine asks for no other run while one waits.
 */
final class Upkeep implements Executor {
  private static final int INSERTIONS = 64;

  private volatile @Nullable Runnable waiting;
  private int inserted;

  @Override
  public void execute(Runnable task) {
    waiting = task;
  }

  void inserted(int count) {
    inserted += count;
    Runnable task = waiting;
    if (inserted >= INSERTIONS && task != null) {
      inserted = 0;
      waiting = null;
      task.run();
    }
  }
}
