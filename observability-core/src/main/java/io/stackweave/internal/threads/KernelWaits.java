package io.stackweave.internal.threads;

import io.stackweave.internal.definitions.properties.Waits;
import io.stackweave.walker.ProcessMemory;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.BooleanSupplier;

/** Describes the calls that the threads of one dump sleep in, with their files and sockets. */
public final class KernelWaits {
  private static final int POLLFD_SIZE = 8;
  private static final int MAX_POLLED = 4;
  private static final int PATH_MAX = 4096;
  private static final int PATH_STEP = 64;

  private final ProcessMemory memory;
  private final Sockets sockets;
  private final TaskFiles files;
  private final Map<Integer, String> descriptors = new HashMap<>();

  public KernelWaits(ProcessMemory memory, TaskFiles files) {
    this.files = files;
    sockets = new Sockets(files);
    this.memory = memory;
  }

  /** The test tells whether the thread is still in the call; if not, its file may be another. */
  public Waits describe(int tid, SystemCall call, BooleanSupplier goesOn) {
    if (CallTable.target(call) == CallTable.Target.SLEEP) {
      return Waits.inKernel("sleeping", call.name(), "");
    }
    String state = CallTable.onlySleeps(call) ? "sleeping" : files.blockedState(tid);
    String target = target(call);
    return goesOn.getAsBoolean()
        ? Waits.inKernel(state, call.name(), target)
        : Waits.inKernel("", call.name(), "");
  }

  private String target(SystemCall call) {
    long[] arguments = call.arguments();
    return switch (CallTable.target(call)) {
      case SLEEP, NONE -> "";
      case DESCRIPTOR -> descriptor((int) arguments[0]);
      case POLL_SET -> pollSet(arguments[0], (int) arguments[1]);
      case PATH -> path(arguments[0]);
      case PATH_AT -> path(arguments[1]);
    };
  }

  private String descriptor(int fd) {
    return descriptors.computeIfAbsent(fd, this::lookUp);
  }

  private String lookUp(int fd) {
    try {
      String link = files.folder.readLink("fd/" + fd);
      String prefix = "socket:[";
      String target =
          link.startsWith(prefix)
              ? sockets.describe(link.substring(prefix.length(), link.length() - 1)).orElse(link)
              : link;
      return "fd " + fd + " " + target;
    } catch (IOException closed) {
      return "fd " + fd;
    }
  }

  private String pollSet(long address, int count) {
    int shown = Math.max(0, Math.min(count, MAX_POLLED));
    ByteBuffer set = ByteBuffer.allocate(shown * POLLFD_SIZE).order(ByteOrder.nativeOrder());
    if (shown == 0 || !memory.read(address, set.array(), 0, set.capacity())) {
      return "";
    }
    StringJoiner text =
        new StringJoiner(", ", "", count > shown ? " and " + (count - shown) + " more" : "");
    for (int i = 0; i < shown; i++) {
      int fd = set.getInt(i * POLLFD_SIZE);
      if (fd >= 0) {
        text.add(descriptor(fd));
      }
    }
    return text.toString();
  }

  /** Reads in aligned steps, so that no read reaches into a page after the string's last. */
  private String path(long address) {
    ByteArrayOutputStream path = new ByteArrayOutputStream();
    byte[] step = new byte[PATH_STEP];
    while (path.size() < PATH_MAX) {
      long at = address + path.size();
      int length = PATH_STEP - Math.floorMod(at, PATH_STEP);
      if (!memory.read(at, step, 0, length)) {
        break;
      }
      for (int i = 0; i < length; i++) {
        if (step[i] == 0) {
          return path.toString(StandardCharsets.UTF_8);
        }
        path.write(step[i]);
      }
    }
    return "";
  }
}
