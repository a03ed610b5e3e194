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

  /** The account of resident memory, with its classes. */
  public static final Needs ACCOUNTING =
      new Needs("An account of memory", 8 * MB, 2 * MB, 16 * MB, 0, 3);

  /** The probe alone, for a command. Most of the addresses are for its table of threads. */
  public static final Needs PROBING = new Needs("The probe", 0, 0, 8 * MB, 256 * MB, 6);

  /** All that loading the module asks of a JVM. */
  public static final Needs ATTACHING = OPENING.and(FIRST_CAPTURE);

  private static final String OUTSIDE =
      ", or look from outside with the command line's --outside, which takes nothing from it.";

  /** Throws {@link ShortageException} unless the host has all of it to spare. */
  public void require() {
    // A close look at the heap loads classes, for which there must be room.
    requireBesidesHeap();
    requireHeap();
  }

  /**
   * For the thread that is asked, before it wakes another. Each thread that allocates at all takes
   * a buffer of up to a fiftieth of eden, so in a full heap each would cause a full collection.
   */
  public void refuseIfHeapIsFull() {
    if (HeapRoom.isShort()) {
      requireHeap();
    }
  }

  /** The part of the metaspace that must be free in the class space. */
  public long classSpaceBytes() {
    return metaspaceBytes / MetaspaceRoom.CLASS_SPACE_SHARE;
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

  private void requireHeap() {
    HeapRoom.require(heapBytes + OwnHeap.account().headroom(), work, "Raise -Xmx" + OUTSIDE);
  }

  private Needs and(Needs next) {
    return new Needs(
        work,
        heapBytes + next.heapBytes,
        metaspaceBytes + next.metaspaceBytes,
        memoryBytes + next.memoryBytes,
        addressBytes + next.addressBytes,
        descriptors + next.descriptors);
  }
}
