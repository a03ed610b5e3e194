package io.stackweave.internal.outside.core;

import io.stackweave.internal.outside.core.CoreNotes.FileRange;
import io.stackweave.internal.target.Image;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes the lines that a dead process's maps file had for its modules. gcore does not record the
 * permissions of what it leaves out, so they come from each module's own program headers.
 */
final class CoreMaps {
  private static final int MAX_MODULES = 1 << 14;

  private CoreMaps() {}

  static List<String> of(List<FileRange> files, long vdso, Memory core) {
    List<String> lines = new ArrayList<>();
    String path = "";
    long moduleEnd = 0;
    for (FileRange range : files) {
      // lld maps a module's first page more than once.
      boolean again = range.path().equals(path) && range.start() < moduleEnd;
      if (range.offset() == 0 && !again && lines.size() < 3 * MAX_MODULES) {
        path = range.path();
        moduleEnd = addModule(lines, core, range.start(), path);
      }
    }
    addModule(lines, core, vdso, "[vdso]");
    return List.copyOf(lines);
  }

  /** Returns the address after the module's last. */
  private static long addModule(List<String> lines, Memory core, long header, String path) {
    try {
      List<Image.Load> loads = Image.loads(core, header);
      lines.add(line(header, header, "r--", 0, path));
      for (Image.Load load : loads) {
        if (load.isCode()) {
          lines.add(line(load.start(), load.end(), "r-x", load.fileOffset(), path));
        }
      }
      long end = loads.get(loads.size() - 1).end();
      lines.add(line(end, end, "rw-", 1, path));
      return end;
    } catch (Unreadable notAModule) {
      return 0;
    }
  }

  private static String line(long start, long end, String rights, long offset, String path) {
    return (Long.toHexString(start) + "-" + Long.toHexString(end) + " " + rights + "p ")
        + (Long.toHexString(offset) + " 00:00 0 " + path);
  }
}
