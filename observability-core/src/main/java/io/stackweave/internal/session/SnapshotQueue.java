package io.stackweave.internal.session;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Takes snapshots one after another, since each may fill the ring with every thread's stack. */
final class SnapshotQueue implements Session {
  private final Deque<CaptureSession> waiting = new ArrayDeque<>();
  private @Nullable CaptureSession current;

  boolean isEmpty() {
    return current == null && waiting.isEmpty();
  }

  void add(CaptureSession snapshot) {
    waiting.addLast(snapshot);
  }

  @Override
  public void start() {}

  @Override
  public long tick() {
    if (isEmpty()) {
      return OVER;
    }
    CaptureSession snapshot = current == null ? waiting.removeFirst() : current;
    try {
      if (current == null) {
        current = snapshot;
        snapshot.start();
      }
      long wait = snapshot.tick();
      if (wait != OVER) {
        return wait;
      }
      snapshot.end();
    } catch (RuntimeException | Error e) {
      snapshot.fail(e);
    }
    current = null;
    return waiting.isEmpty() ? OVER : 0;
  }

  /** A snapshot cannot be cut short, so those that were asked for are taken. */
  @Override
  public void end() {
    for (long wait = tick(); wait != OVER; wait = tick()) {
      LockSupport.parkNanos(wait);
    }
  }

  @Override
  public void fail(Throwable cause) {
    if (current != null) {
      waiting.addFirst(current);
      current = null;
    }
    while (!waiting.isEmpty()) {
      waiting.removeFirst().fail(cause);
    }
  }
}
