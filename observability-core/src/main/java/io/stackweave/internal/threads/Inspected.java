package io.stackweave.internal.threads;

import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Waits.Owner;
import io.stackweave.walker.ProcessMemory;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a {@link WaitInspector} asks of a process. Each answer is as of the moment it is asked. */
public interface Inspected {
  ProcessMemory memory();

  TaskFiles files();

  /** The lines of its maps file that bear on modules. */
  List<String> maps();

  /** The monitor or synchronizer that each of these threads waits for, in a map that may change. */
  Map<Location, LockWait> javaWaits(List<Location> threads);

  Optional<SystemCall> systemCall(int tid);

  /** The live thread that the process itself knows by an id, as a mutex names its owner. */
  Optional<Owner> thread(int ownTid);
}
