package io.stackweave.internal.bridge;

import io.stackweave.internal.host.room.HeapRoom;
import io.stackweave.internal.host.room.MetaspaceRoom;
import io.stackweave.internal.host.room.ShortageException;
import java.util.Optional;

/** Lets a downstream module look before it takes from the host. */
public final class HostRoom {
  private HostRoom() {}

  public static boolean hasHeap(long bytes) {
    return HeapRoom.spare(bytes) >= bytes;
  }

  /**
   * What is lacking, with the figure and the cure, or empty.
   *
   * @param work as the subject of a sentence
   */
  public static Optional<String> lack(String work, long heapBytes, long metaspaceBytes) {
    if (MetaspaceRoom.spare() < metaspaceBytes) {
      return Optional.of(
          work
              + " needs "
              + (metaspaceBytes >> 20)
              + " MB of free metaspace. Raise -XX:MaxMetaspaceSize.");
    }
    try {
      HeapRoom.require(heapBytes, work, "Raise -Xmx.");
      return Optional.empty();
    } catch (ShortageException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }
}
