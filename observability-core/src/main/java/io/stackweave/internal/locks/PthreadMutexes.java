package io.stackweave.internal.locks;

import io.stackweave.internal.definitions.properties.Waits.Kind;
import io.stackweave.internal.definitions.properties.Waits.Lock;
import io.stackweave.internal.threads.SystemCall;
import io.stackweave.walker.ProcessMemory;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells a wait for a glibc mutex from the many other uses of a futex. Three things must agree: the
 * call is the one that glibc makes for that kind of mutex, the memory is a locked {@code
 * pthread_mutex_t}, and glibc made the call on its own behalf.
 */
final class PthreadMutexes {
  private static final int FUTEX_WAIT = 0;
  private static final int FUTEX_LOCK_PI = 6;
  private static final int FUTEX_WAIT_BITSET = 9;
  private static final int FUTEX_LOCK_PI2 = 13;
  private static final int FUTEX_COMMAND = 0x7f;
  private static final int FUTEX_TID = 0x3fffffff;
  private static final int FUTEX_WAITERS = 0x80000000;

  // struct __pthread_mutex_s, on 64-bit processors.
  private static final int SIZE = 40;
  private static final int COUNT = 4;
  private static final int OWNER = 8;
  private static final int USERS = 12;
  private static final int KIND = 16;
  private static final int LIST = 24;

  private static final int CONTENDED = 2;
  private static final int TYPE = 3;
  private static final int RECURSIVE = 1;
  private static final int ROBUST = 16;
  private static final int INHERITS_PRIORITY = 32;
  private static final int SHARED_OR_ELIDED = 128 | 256 | 512;
  private static final int MAX_THREADS = 1 << 22;

  private static final Pattern GLIBC_CODE =
      Pattern.compile("(\\p{XDigit}+)-(\\p{XDigit}+) r-x.*/lib(?:c|pthread)[-.][^/]*");

  private final Supplier<List<String>> maps;
  private final ProcessMemory memory;
  private volatile @Nullable List<Range> glibcCode;

  private record Range(long start, long limit) {}

  private record MutexWait(PthreadMutexes mutexes, SystemCall call) implements LockWait {
    @Override
    public Object key() {
      return lock();
    }

    @Override
    public Lock lock() {
      return new Lock(Kind.PTHREAD_MUTEX, call.arguments()[0], "");
    }

    @Override
    public boolean isTimed() {
      return call.arguments()[3] != 0;
    }

    @Override
    public @Nullable LockOwner owner() {
      int tid = mutexes.ownerIn(call);
      LockOwner.Word word = new LockOwner.Word(call.arguments()[0] + OWNER, Integer.BYTES, tid);
      return tid == 0 ? null : new LockOwner(tid, 0, word);
    }
  }

  PthreadMutexes(ProcessMemory memory, Supplier<List<String>> maps) {
    this.memory = memory;
    this.maps = maps;
  }

  @Nullable LockWait awaitedIn(SystemCall call) {
    return call.isFutex() && ownerIn(call) != 0 && isGlibcsOwnCall(call)
        ? new MutexWait(this, call)
        : null;
  }

  /** The tid in the locked mutex that a futex call waits for; 0 if there is none. */
  private int ownerIn(SystemCall call) {
    long address = call.arguments()[0];
    int command = (int) call.arguments()[1] & FUTEX_COMMAND;
    int expected = (int) call.arguments()[2];
    boolean timed = call.arguments()[3] != 0;
    boolean inherits = command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2;
    // Condition variables, where most idle threads are, use the bitset call with no timeout.
    boolean waits = command == FUTEX_WAIT || (command == FUTEX_WAIT_BITSET && timed);
    if (!inherits && !(waits && (expected == CONTENDED || (expected & FUTEX_WAITERS) != 0))) {
      return 0;
    }
    ByteBuffer mutex = ByteBuffer.allocate(SIZE).order(ByteOrder.nativeOrder());
    return memory.read(address, mutex.array(), 0, SIZE) && isLocked(mutex, inherits, expected)
        ? mutex.getInt(OWNER)
        : 0;
  }

  private static boolean isLocked(ByteBuffer mutex, boolean inherits, int expected) {
    int word = mutex.getInt(0);
    int owner = mutex.getInt(OWNER);
    int users = mutex.getInt(USERS);
    int kind = mutex.getInt(KIND) & ~SHARED_OR_ELIDED;
    if (owner <= 0 || owner > MAX_THREADS || users <= 0 || users > MAX_THREADS) {
      return false;
    }
    if (inherits || expected != CONTENDED) {
      // These kinds keep the owner in the futex word as well.
      return (kind & ~(TYPE | ROBUST | INHERITS_PRIORITY)) == 0
          && (kind & (inherits ? INHERITS_PRIORITY : ROBUST)) != 0
          && (word & FUTEX_TID) == owner;
    }
    int count = mutex.getInt(COUNT);
    return (word == 1 || word == CONTENDED)
        && (kind & ~TYPE) == 0
        && (kind == RECURSIVE ? count > 0 : count == 0)
        && mutex.getLong(LIST) == 0
        && mutex.getLong(LIST + Long.BYTES) == 0;
  }

  /** Rust, Abseil and others build locks on {@code syscall(2)}, which is in glibc too. */
  private boolean isGlibcsOwnCall(SystemCall call) {
    long pc = call.pc();
    byte[] wrapperEnd = call.architecture().systemCalls().genericWrapperEnd();
    byte[] code = new byte[wrapperEnd.length];
    return glibcCode().stream().anyMatch(range -> pc >= range.start() && pc < range.limit())
        && memory.read(pc - code.length, code, 0, code.length)
        && !Arrays.equals(code, wrapperEnd);
  }

  private List<Range> glibcCode() {
    List<Range> ranges = glibcCode;
    if (ranges == null) {
      try {
        ranges =
            maps.get().stream()
                .map(GLIBC_CODE::matcher)
                .filter(Matcher::matches)
                .map(
                    line ->
                        new Range(
                            Long.parseUnsignedLong(line.group(1), 16),
                            Long.parseUnsignedLong(line.group(2), 16)))
                .toList();
      } catch (UncheckedIOException outOfDescriptors) {
        return List.of();
      }
      glibcCode = ranges;
    }
    return ranges;
  }
}
