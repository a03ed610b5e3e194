package io.stackweave.internal.definitions;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * A thread.
 *
 * @param tid the kernel's id, which may be reused within a capture. A virtual thread has its
 *     carrier's while a snapshot finds it on one, and otherwise 0.
 * @param javaId Java's id; 0 for a thread that Java code cannot see, and for a row that several
 *     virtual threads share
 * @param priority Java's priority, or 0
 * @param cpuNanos in a snapshot, its CPU time so far; otherwise, or if unknown, -1
 * @param properties what else a snapshot learned, such as its locks and waits. Every lossless
 *     format keeps them as they are.
 */
public record Location(
    String name,
    int tid,
    long javaId,
    boolean daemon,
    int priority,
    long cpuNanos,
    Map<String, String> properties) {
  /** The property of a Java thread whose id is not known, since its file did not tell. */
  public static final String JAVA = "java";

  public Location {
    properties = Collections.unmodifiableMap(new TreeMap<>(properties));
  }

  /** Whether it is a virtual thread, or a row that several share. See {@link Virtual}. */
  public boolean isVirtual() {
    return properties.containsKey(Virtual.MARK);
  }

  /** Whether it is no thread, but an executor's {@link Queue}. */
  public boolean isQueue() {
    return properties.containsKey(Queue.MARK);
  }

  /**
   * Whether a sample of it counts tasks or waiting virtual threads at one instant. In a wall
   * profile the weight of any other is a stretch of time.
   */
  public boolean isCountedIn(Sample sample) {
    return isQueue() || Virtual.isUnmounted(sample, this);
  }

  public boolean isJava() {
    return javaId != 0 || isVirtual() || properties.containsKey(JAVA);
  }

  public Location withProperties(Map<String, String> added) {
    Map<String, String> merged = new HashMap<>(properties);
    merged.putAll(added);
    return new Location(name, tid, javaId, daemon, priority, cpuNanos, merged);
  }
}
