package io.stackweave.internal.target;

import java.util.ArrayList;
import java.util.List;

/**
 * An executable line of the maps file.
 *
 * @param header where the same file's first page is mapped
 */
public record CodeMapping(
    long start, long limit, long fileOffset, long inode, String path, long header) {
  private static final String DELETED = " (deleted)";

  /** The range, permissions, offset, device, inode and path. */
  private static final int FIELDS = 6;

  public static List<CodeMapping> parse(List<String> lines) {
    List<CodeMapping> mappings = new ArrayList<>();
    String file = "";
    long header = 0;
    boolean pastData = false;
    for (String line : lines) {
      String[] fields = line.split(" ", FIELDS);
      int dash = fields[0].indexOf('-');
      if (fields.length < FIELDS || dash < 0 || fields[1].indexOf('p') != 3) {
        continue;
      }
      String path = withoutMark(fields[5].stripLeading());
      boolean writable = fields[1].charAt(1) == 'w';
      long start = Long.parseUnsignedLong(fields[0].substring(0, dash), 16);
      long offset = Long.parseUnsignedLong(fields[2], 16);
      // lld maps the first page more than once, so only data ends a module.
      if (!path.equals(file) || (offset == 0 && pastData && !writable)) {
        file = path;
        header = offset == 0 ? start : 0;
        pastData = false;
      }
      pastData |= writable;
      if (fields[1].charAt(2) == 'x' && header != 0) {
        long limit = Long.parseUnsignedLong(fields[0].substring(dash + 1), 16);
        long inode = Long.parseUnsignedLong(fields[4]);
        mappings.add(new CodeMapping(start, limit, offset, inode, file, header));
      }
    }
    return mappings;
  }

  private static String withoutMark(String path) {
    return path.endsWith(DELETED) ? path.substring(0, path.length() - DELETED.length()) : path;
  }

  /** Reads the module's header. It is taken to stay where it is. */
  public LoadedModule load(Memory memory) {
    Image image = Image.read(memory, header);
    return new LoadedModule(
        0,
        path,
        inode,
        header,
        image.bias(),
        start,
        limit,
        fileOffset,
        image.buildId(),
        memory.process());
  }
}
