package io.stackweave.internal.outside;

import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.hotspot.threads.ThreadObjects;
import io.stackweave.internal.hotspot.threads.ThreadTable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A thread of another process, as it was last seen. */
final class OutsideThread implements SampledThread {
  final int tid;
  private final int number;

  /** Null for a thread that is not Java's. */
  ThreadTable.@Nullable Entry entry;

  /** Null if it is not Java's, or the heap does not tell. */
  ThreadObjects.@Nullable Description java;

  String kernelName;
  long cpuNanos = -1;

  OutsideThread(int tid, int number) {
    this.tid = tid;
    this.number = number;
    kernelName = "thread-" + tid;
  }

  long javaId() {
    return java == null ? 0 : java.id();
  }

  @Override
  public int slot() {
    return number;
  }

  @Override
  public int serial() {
    return number;
  }

  @Override
  public String name() {
    return java == null ? kernelName : java.name();
  }

  @Override
  public Location toLocation() {
    return new Location(
        name(),
        tid,
        javaId(),
        java != null && java.daemon(),
        java == null ? 0 : java.priority(),
        cpuNanos,
        Map.of());
  }
}
