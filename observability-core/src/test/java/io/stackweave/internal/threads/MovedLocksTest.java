package io.stackweave.internal.threads;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Waits;
import io.stackweave.internal.definitions.Waits.Kind;
import io.stackweave.internal.definitions.Waits.Lock;
import io.stackweave.internal.definitions.Waits.Owner;
import io.stackweave.walker.ProcessMemory;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** From outside, a collection may move a deadlock's locks between two looks at them. */
class MovedLocksTest {
  private static final Location LEFT = new Location("left", 1, 11, true, 5, 0, Map.of());
  private static final Location RIGHT = new Location("right", 2, 12, true, 5, 0, Map.of());

  /** Each look gives the locks' address; a negative one is of another class. */
  @ParameterizedTest
  @CsvSource({
    "MONITOR, 100 100, true",
    "MONITOR, 100 200 200, true",
    "SYNCHRONIZER, 100 200 300 300, true",
    "MONITOR, 100 200 300 400 500 600 700, false",
    "MONITOR, 100 -200 -200, false",
    "PTHREAD_MUTEX, 100 200 200, false"
  })
  void aDeadlockIsFoundOnceTwoLooksInARowAgree(Kind kind, String looks, boolean deadlocked) {
    Crossed process =
        new Crossed(kind, Stream.of(looks.split(" ", -1)).map(Long::valueOf).iterator());

    assertThat(new WaitInspector(process).inspect(List.of(LEFT, RIGHT), Map.of()))
        .extracting(thread -> Waits.of(thread).deadlocked())
        .containsExactly(deadlocked, deadlocked);
  }

  private record Crossed(Kind kind, Iterator<Long> looks) implements Inspected {
    @Override
    public Map<Location, LockWait> javaWaits(List<Location> threads) {
      long address = looks.next();
      return new HashMap<>(
          Map.of(LEFT, waitFor(address, RIGHT), RIGHT, waitFor(address + 16, LEFT)));
    }

    private LockWait waitFor(long address, Location owner) {
      Lock lock = new Lock(kind, Math.abs(address), address < 0 ? "Other" : "Ledger");
      return new LockWait(lock, Owner.of(owner), false, 0);
    }

    @Override
    public ProcessMemory memory() {
      return (address, into, offset, length) -> false;
    }

    @Override
    public TaskFiles files() {
      return TaskFiles.OWN;
    }

    @Override
    public List<String> maps() {
      return List.of();
    }

    @Override
    public Optional<SystemCall> systemCall(int tid) {
      return Optional.empty();
    }

    @Override
    public Optional<Owner> thread(int ownTid) {
      return Optional.empty();
    }
  }
}
