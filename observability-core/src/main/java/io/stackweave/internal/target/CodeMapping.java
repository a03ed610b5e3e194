package io.stackweave.internal.target;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An executable line of the maps file.
 *
 * @param header where the same file's first page is mapped
 */
public record CodeMapping(
    long start, long limit, long fileOffset, long inode, String path, long header) {
  private static final Pattern LINE =
      Pattern.compile(
          "(\\p{XDigit}+)-(\\p{XDigit}+) .(.)(.)p (\\p{XDigit}+) \\S+ (\\d+) +(.*?)(?:"
              + " \\(deleted\\))?");

  public static List<CodeMapping> parse(List<String> lines) {
    List<CodeMapping> mappings = new ArrayList<>();
    String file = "";
    long header = 0;
    boolean pastData = false;
    for (String text : lines) {
      Matcher line = LINE.matcher(text);
      if (!line.matches()) {
        continue;
      }
      long start = Long.parseUnsignedLong(line.group(1), 16);
      long offset = Long.parseUnsignedLong(line.group(5), 16);
      // lld maps the first page more than once, so only data ends a module.
      if (!line.group(7).equals(file) || (offset == 0 && pastData && line.group(3).equals("-"))) {
        file = line.group(7);
        header = offset == 0 ? start : 0;
        pastData = false;
      }
      pastData |= line.group(3).equals("w");
      if (line.group(4).equals("x") && header != 0) {
        mappings.add(
            new CodeMapping(
                start,
                Long.parseUnsignedLong(line.group(2), 16),
                offset,
                Long.parseUnsignedLong(line.group(6)),
                file,
                header));
      }
    }
    return mappings;
  }
}
