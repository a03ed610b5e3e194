package io.stackweave.internal.threads;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.walker.stack.Place;
import io.stackweave.internal.walker.stack.Walk;
import io.stackweave.walker.PhysicalFrame;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads where in the kernel threads sleep. */
public final class KernelStacks {
  /** Such as {@code [<0>] xfs_file_read_iter+0x6c/0xe0 [xfs]}. */
  private static final Pattern LINE =
      Pattern.compile("\\[<\\p{XDigit}+>] (\\S+)\\+0x\\S+(?: (\\[\\S+]))?");

  private final Reader reader;
  private final Map<String, Place> places = new HashMap<>();

  /** Gives the text of a thread's {@code stack} file. */
  public interface Reader {
    String read(int tid) throws IOException;
  }

  public KernelStacks(Reader reader) {
    this.reader = reader;
  }

  /** Whether this process may read them. */
  public static boolean areReadable() {
    try (InputStream own = new FileInputStream("/proc/thread-self/stack")) {
      return own.read() >= 0;
    } catch (IOException denied) {
      return false;
    }
  }

  /** Whether a dump shows it unasked. A thread that parks or sleeps has nothing to tell there. */
  public static boolean isTelling(SystemCall call) {
    return CallTable.target(call) != CallTable.Target.SLEEP;
  }

  public static Place placeOf(Frame kernelFrame) {
    return Place.of(PhysicalFrame.Kind.STUB, List.of(kernelFrame));
  }

  /** Fills a walk with kernel frames, followed by the frames of another from one on. */
  public static Walk join(List<Place> kernelFrames, Walk rest, int from, Walk into) {
    into.clear();
    for (Place place : kernelFrames) {
      into.add(place, 0, 0, 0);
    }
    into.append(rest, from, rest.size());
    into.leafCompileId = rest.leafCompileId();
    return into;
  }

  /** Leaf first; empty if it cannot be read. The caller must see that the thread has not run. */
  public List<Place> of(int tid) {
    List<Place> stack = new ArrayList<>();
    try {
      for (String line : reader.read(tid).split("\n", -1)) {
        Place place = places.get(line);
        Matcher parts = place == null ? LINE.matcher(line) : null;
        if (parts != null && parts.matches()) {
          place =
              placeOf(Frame.kernel(parts.group(1), parts.group(2) == null ? "" : parts.group(2)));
          places.put(line, place);
        }
        if (place != null) {
          stack.add(place);
        }
      }
    } catch (IOException endedOrDenied) {
      return List.of();
    }
    return stack;
  }
}
