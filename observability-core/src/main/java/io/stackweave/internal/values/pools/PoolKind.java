package io.stackweave.internal.values.pools;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.walker.stack.Walk;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What there is to know of one library's pool. A path is a chain of fields, with a bar between
 * those of different versions. One that a version lacks costs only its own detail.
 *
 * @param borrow the method in which a thread waits. It or a caller must refer to the pool.
 * @param poolName with {@code size} and {@code members}, a path from the pool
 * @param state a path from a member, which is lent if that reads {@code lentState}; empty if all
 *     are
 * @param loan a path from a member to a time that changes with each loan
 * @param handles paths from a member to objects that only its present borrower refers to
 */
public record PoolKind(
    String name,
    String poolClass,
    String borrow,
    String poolName,
    String size,
    String members,
    String state,
    String lentState,
    String loan,
    List<String> handles) {

  private static final List<PoolKind> ALL =
      List.of(
          new PoolKind(
              "HikariCP",
              "com.zaxxer.hikari.pool.HikariPool",
              "com.zaxxer.hikari.util.ConcurrentBag.borrow",
              "poolName",
              "config.maxPoolSize",
              "connectionBag.sharedList",
              "state",
              "1",
              "lastAccessed",
              List.of("connection")),
          new PoolKind(
              "commons-pool2",
              "org.apache.commons.pool2.impl.GenericObjectPool",
              "org.apache.commons.pool2.impl.GenericObjectPool.borrowObject",
              "",
              "maxTotal",
              "allObjects",
              "state",
              "ALLOCATED",
              "lastBorrowInstant.nanos|lastBorrowTime",
              List.of("object")),
          new PoolKind(
              "Tomcat JDBC",
              "org.apache.tomcat.jdbc.pool.ConnectionPool",
              "org.apache.tomcat.jdbc.pool.ConnectionPool.borrowConnection",
              "poolProperties.name",
              "poolProperties.maxActive",
              "busy",
              "",
              "",
              "timestamp",
              List.of("", "connection")));

  /** Between a wait and the method that borrows lie only a queue and the JDK's locks. */
  private static final List<String> PLUMBING =
      List.of(
          "java.util.concurrent.",
          "java.lang.VirtualThread.",
          "java.lang.System$",
          "jdk.internal.",
          "sun.misc.Unsafe.",
          "org.apache.commons.pool2.impl.LinkedBlockingDeque.",
          "org.apache.tomcat.jdbc.pool.FairBlockingQueue.");

  /** The kind of pool that a stack waits for, if any. */
  public static @Nullable PoolKind awaitedIn(Walk walk) {
    boolean parked = false;
    for (int frame = 0; frame < walk.size(); frame++) {
      if (walk.place(frame).isJava()) {
        for (Frame source : walk.place(frame).frames()) {
          if (!isPlumbing(source.name())) {
            return parked ? borrowingIn(source.name()) : null;
          }
          parked |= source.name().startsWith("java.util.concurrent.locks.LockSupport.park");
        }
      }
    }
    return null;
  }

  private static boolean isPlumbing(String method) {
    for (String prefix : PLUMBING) {
      if (method.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }

  private static @Nullable PoolKind borrowingIn(String method) {
    for (PoolKind kind : ALL) {
      if (kind.borrow.equals(method)) {
        return kind;
      }
    }
    return null;
  }
}
