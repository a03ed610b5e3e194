package io.stackweave.internal.host.room;

/**
 * What a piece of work takes from the host at the least. The figures are measured ones, rounded up;
 * docs/reference/resources.md states them, and {@code scripts/sweep} tries them.
 *
 * @param work as the subject of a sentence
 * @param descriptors 0 for work that does without the files that it cannot open
 * @param memoryBytes resident memory outside the heap
 */
public record Needs(
    String work,
    long heapBytes,
    long metaspaceBytes,
    long memoryBytes,
    long addressBytes,
    int descriptors) {
  static final long MB = 1 << 20;

  /** Loading the probe, JNA and the VM's tables. */
  public static final Needs OPENING =
      new Needs("Loading Stackweave", 4 * MB, 8 * MB, 24 * MB, 64 * MB, 8);

  /** The first capture also loads and compiles the walker, and maps the table of threads. */
  public static final Needs FIRST_CAPTURE =
      new Needs("The first capture", 6 * MB, 6 * MB, 32 * MB, 256 * MB, 8);

  public static final Needs CAPTURE = new Needs("A capture", 4 * MB, 2 * MB, 16 * MB, 32 * MB, 0);

  /** The classes of a format's writer, and the JIT's work on them. */
  public static final Needs WRITING = new Needs("Writing a format", 0, 3 * MB, 8 * MB, 0, 0);

  private static final String OUTSIDE =
      ", or look from outside with the command line's --outside, which takes nothing from it.";

  /** Throws {@link ShortageException} unless the host has all of it to spare. */
  public void require() {
    HeapRoom.require(heapBytes, work, "Raise -Xmx" + OUTSIDE);
    requireBesidesHeap();
  }

  /** For work whose heap depends on its input, and is claimed apart. */
  public void requireBesidesHeap() {
    long files = descriptors == 0 ? 0 : ProcessLimits.OWN.spareDescriptors(descriptors);
    if (files < descriptors) {
      throw new ShortageException(
          work
              + " needs "
              + descriptors
              + " free file descriptors, and this JVM has "
              + files
              + ". Raise ulimit -n"
              + OUTSIDE);
    }
    long metaspace = MetaspaceRoom.spare();
    if (metaspace < metaspaceBytes) {
      throw new ShortageException(
          work, metaspaceBytes, "metaspace", metaspace, "Raise -XX:MaxMetaspaceSize" + OUTSIDE);
    }
    long memory = ProcessLimits.OWN.spareMemory();
    if (memory < memoryBytes) {
      throw new ShortageException(
          work,
          memoryBytes,
          "container memory",
          memory,
          "Raise the container's memory limit" + OUTSIDE);
    }
    long addresses = ProcessLimits.OWN.spareAddressSpace();
    if (addresses < addressBytes) {
      throw new ShortageException(
          work, addressBytes, "address space", addresses, "Raise ulimit -v" + OUTSIDE);
    }
  }
}
