package io.stackweave.internal.host.room;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryUsage;

/**
 * Tells how much room there is for more classes. Running out is an {@link OutOfMemoryError} too.
 */
public final class MetaspaceRoom {
  /** The class space takes about this part of what a class needs. */
  static final int CLASS_SPACE_SHARE = 6;

  private static final boolean MAY_BE_LIMITED =
      (JvmOptions.mention("MaxMetaspaceSize")
              || JvmOptions.mention("CompressedClassSpaceSize")
              || JvmOptions.incomplete())
          && ModuleLayer.boot().findModule("java.management").isPresent();

  private MetaspaceRoom() {}

  /** In bytes; {@link Long#MAX_VALUE} if there is no limit. */
  public static long spare() {
    return MAY_BE_LIMITED ? Pools.spare() : Long.MAX_VALUE;
  }

  /** Apart, so that the management classes are loaded only where there is a limit. */
  private static final class Pools {
    static long spare() {
      long spare = Long.MAX_VALUE;
      for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
        boolean classSpace = pool.getName().equals("Compressed Class Space");
        MemoryUsage usage =
            classSpace || pool.getName().equals("Metaspace") ? pool.getUsage() : null;
        if (usage != null && usage.getMax() >= 0) {
          spare =
              Math.min(
                  spare,
                  (usage.getMax() - usage.getCommitted()) * (classSpace ? CLASS_SPACE_SHARE : 1));
        }
      }
      return spare;
    }
  }
}
