package io.stackweave.internal.threads;

import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Waits.Owner;
import io.stackweave.walker.ProcessMemory;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** This process, in which the JVM itself can be asked about locks. */
record OwnProcess(ProcessMemory memory) implements Inspected {
  @Override
  public TaskFiles files() {
    return TaskFiles.OWN;
  }

  @Override
  public List<String> maps() {
    return files().maps();
  }

  @Override
  public Map<Location, LockWait> javaWaits(List<Location> threads) {
    return JavaLocks.waits(threads);
  }

  @Override
  public Optional<SystemCall> systemCall(int tid) {
    return files().systemCall(tid);
  }

  @Override
  public Optional<Owner> thread(int ownTid) {
    return files().name(ownTid).map(name -> new Owner(ownTid, 0, name.strip()));
  }
}
