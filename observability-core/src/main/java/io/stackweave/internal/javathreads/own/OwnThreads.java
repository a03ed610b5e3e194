package io.stackweave.internal.javathreads.own;

import io.stackweave.internal.hotspot.threads.VmTables;
import io.stackweave.internal.javathreads.ContainerSearch;
import io.stackweave.internal.javathreads.JavaThread;
import io.stackweave.internal.javathreads.JavaThreadList;
import io.stackweave.internal.locks.Holding;
import io.stackweave.internal.probe.TrustedLookup;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The threads of this JVM. */
public final class OwnThreads implements JavaThreadList {
  private static final @Nullable Class<?> VIRTUAL = findVirtual();

  private final @Nullable VmTables tables;
  private @Nullable ParkedWaits parked;
  private @Nullable OwnContainers containers;
  private String problem = "";

  /** Makes the one call that needs the dynamic loader's lock, which may be stuck in a capture. */
  public OwnThreads(@Nullable VmTables tables) {
    this.tables = tables;
    try {
      TrustedLookup.get();
    } catch (NoSuchFieldException missing) {
      // A capture's note says so.
    }
  }

  @Override
  public Map<Long, JavaThread> platform() {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    Thread[] threads = new Thread[2 * root.activeCount() + 64];
    return Arrays.stream(threads, 0, root.enumerate(threads, true))
        .collect(Collectors.toMap(Thread::getId, this::wrap, (one, sameId) -> one));
  }

  @Override
  public boolean supportsVirtual() {
    return VIRTUAL != null;
  }

  @Override
  public boolean hasVirtual() {
    if (containers == null && problem.isEmpty() && VIRTUAL != null) {
      try {
        containers = Internals.isInitialized(VIRTUAL) ? new OwnContainers() : null;
      } catch (LinkageError e) {
        problem = String.valueOf(e.getMessage());
      }
    }
    return containers != null || !problem.isEmpty();
  }

  @Override
  public String problem() {
    return problem;
  }

  @Override
  public long untracked() {
    return hasVirtual() && containers != null ? containers.untracked() : 0;
  }

  @Override
  public void visit(int budget, ObjLongConsumer<JavaThread> visitor) {
    visit(budget, thread -> true, visitor);
  }

  @Override
  public void visitPossibleWaiters(int budget, ObjLongConsumer<JavaThread> visitor) {
    visit(
        budget,
        thread ->
            carrierOf(thread) != null
                || thread.getState() == Thread.State.BLOCKED
                || parked().isAtLock(thread),
        visitor);
  }

  @Override
  public @Nullable JavaThread ownerOf(Holding holding) {
    long id = holding.owner().javaId();
    Thread pointedTo = ParkedWaits.ownerOf(holding.wanted());
    if (pointedTo != null) {
      return pointedTo.getId() == id ? wrap(pointedTo) : null;
    }
    List<JavaThread> found = new ArrayList<>();
    visit(Integer.MAX_VALUE, thread -> thread.getId() == id, (thread, count) -> found.add(thread));
    return found.isEmpty() ? null : found.get(0);
  }

  @Override
  public void beginPass() {
    parked().beginPass();
  }

  /** The test comes first, so that a look at a million threads makes no garbage. */
  private void visit(int budget, Predicate<Thread> wanted, ObjLongConsumer<JavaThread> visitor) {
    if (hasVirtual() && containers != null) {
      ContainerSearch.visit(
          containers,
          budget,
          (thread, weight) -> {
            if (wanted.test(thread)) {
              visitor.accept(wrap(thread), weight);
            }
          });
    }
  }

  private JavaThread wrap(Thread thread) {
    return new OwnThread(thread, this);
  }

  /** Only captures that look at locks load it. */
  ParkedWaits parked() {
    if (parked == null) {
      parked = new ParkedWaits(tables);
    }
    return parked;
  }

  static boolean isVirtual(Thread thread) {
    return VIRTUAL != null && VIRTUAL.isInstance(thread);
  }

  static @Nullable Thread carrierOf(Thread thread) {
    return isVirtual(thread) ? (Thread) Internals.reference(thread, OwnContainers.CARRIER) : null;
  }

  private static @Nullable Class<?> findVirtual() {
    try {
      return Class.forName("java.lang.VirtualThread", false, null);
    } catch (ClassNotFoundException olderJdk) {
      return null;
    }
  }
}
