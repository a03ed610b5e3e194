package io.stackweave.internal.locks;

import io.stackweave.internal.definitions.properties.Waits.Owner;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.heap.JavaHeap;
import io.stackweave.internal.hotspot.heap.JavaHeap.Instance;
import io.stackweave.internal.hotspot.threads.ThreadObjects;
import io.stackweave.internal.hotspot.threads.ThreadObjects.JavaObject;
import io.stackweave.internal.hotspot.threads.ThreadTable;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads the locks of {@code java.util.concurrent} in the heap. */
public final class Synchronizers {
  private static final String PACKAGE = "java.util.concurrent.locks.";
  private static final String OWNABLE = PACKAGE + "AbstractOwnableSynchronizer";
  private static final String CONDITION = "$ConditionObject";
  private static final int LONGEST_QUEUE = 4096;

  private final Memory memory;
  private final ThreadObjects objects;
  private final JavaHeap heap;
  private final int referenceBytes;

  /**
   * What a thread is parked on.
   *
   * @param collections how many collections had begun when its address was read
   * @param signalled whether the thread has awaited a condition, and now needs this, its lock
   */
  public record Blocker(JavaObject object, long collections, boolean ownable, boolean signalled) {}

  public Synchronizers(HotSpot vm, ThreadObjects objects) {
    this.objects = objects;
    memory = vm.memory();
    heap = objects.heap();
    referenceBytes = heap.referenceBytes();
  }

  /** Of the Java thread that runs on a JavaThread now, which may be a virtual one. */
  public Optional<Blocker> blockerOf(ThreadTable.Entry entry) {
    return blockerOf(() -> objects.runningOn(entry));
  }

  public Optional<Blocker> blockerOf(Supplier<Instance> locator) {
    return objects.read(
        () -> {
          Instance thread = locator.get();
          long blocker = heap.reference(thread.field("parkBlocker"));
          long lock = lockThatHasQueued(blocker, thread.address());
          long object = lock == 0 ? blocker : lock;
          return new Blocker(
              new JavaObject(object, heap.className(object)),
              objects.collectionsBefore(),
              heap.as(object, OWNABLE) != null,
              lock != 0);
        });
  }

  /** A quick test of what a thread is parked on, which is 0 for nothing. */
  public boolean mayBeLock(long blocker) {
    return blocker != 0
        && (heap.className(blocker).startsWith(PACKAGE) || heap.as(blocker, OWNABLE) != null);
  }

  /** Null if no one thread holds it, or a collection may have moved it since it was read. */
  public @Nullable LockOwner ownerOf(Blocker blocker) {
    if (!blocker.ownable()) {
      return null;
    }
    return objects
        .read(
            () -> {
              long field = ownerField(blocker);
              // Both come from one read of the process.
              long value = memory.unsigned(field, referenceBytes);
              long owner = heap.reference(field);
              return new LockOwner(
                  0, objects.idOf(owner), new LockOwner.Word(field, referenceBytes, value));
            })
        .orElse(null);
  }

  /** Null unless the lock still names a thread that has ended. */
  @Nullable Owner endedOwnerOf(Blocker blocker) {
    return objects
        .read(() -> objects.ifEnded(heap.reference(ownerField(blocker))))
        .flatMap(ended -> ended)
        // It may have let go between the two reads.
        .filter(ended -> new LockOwner(0, ended.id(), null).isSameThread(ownerOf(blocker)))
        .map(ended -> Owner.ended(ended.id(), ended.name()))
        .orElse(null);
  }

  private long ownerField(Blocker blocker) {
    Unreadable.within(objects.collectionsBefore() - blocker.collections(), 0, 0);
    return heap.expect(blocker.object().address(), OWNABLE).field("exclusiveOwnerThread");
  }

  /**
   * A signal moves a condition's waiter to the queue of its lock, and does not wake it. So it still
   * names the condition as its reason. Returns that lock, or 0.
   */
  private long lockThatHasQueued(long blocker, long thread) {
    String type = heap.className(blocker);
    if (!type.startsWith(PACKAGE) || !type.endsWith(CONDITION)) {
      return 0;
    }
    String lockType = type.substring(0, type.length() - CONDITION.length());
    long lock = heap.reference(heap.expect(blocker, type).field("this$0"));
    long next = heap.reference(heap.expect(lock, lockType).field("tail"));
    for (int seen = 0; next != 0 && seen < LONGEST_QUEUE; seen++) {
      Instance node = heap.expect(next, lockType + "$Node");
      if (heap.reference(node.field(node.has("waiter") ? "waiter" : "thread")) == thread) {
        return lock;
      }
      next = heap.reference(node.field("prev"));
    }
    return 0;
  }
}
