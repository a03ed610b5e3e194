package io.stackweave.internal.target;

import io.stackweave.internal.definitions.Location;
import io.stackweave.walker.ProcessMemory;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A JVM whose stacks can be walked. It may be this one, another, a dead one or a recording, and the
 * walker cannot tell which. Memory is for any thread; all else is for one thread at a time.
 */
public interface Target extends AutoCloseable {
  ProcessMemory memory();

  /** Its modules, its release, and the addresses that lead to the VM's tables. */
  ProcessFacts facts();

  /** Where we find the file of a module, given the path that the target knows it by. */
  default Path locate(String path) {
    return Path.of(path);
  }

  /** The threads that it has now, Java's and native ones. */
  List<Location> threads();

  /**
   * Copies a thread's registers and stack. The copy is the caller's to keep.
   *
   * @param tid as {@link #threads} gives it
   * @return null if the thread has ended, or does not answer
   */
  @Nullable SampleRecord copy(int tid);

  @Override
  void close();
}
