package io.stackweave.internal.symbols.elf;

import io.stackweave.internal.symbols.bytes.Bytes;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds a few names in a string table. It runs cold over the megabytes of libjvm's, so it makes one
 * pass for all names, in one small loop that calls nothing: the JIT's time counts as much as its
 * own.
 */
final class NameScan {
  private static final int CHUNK = 32 << 10;
  private static final int ENDINGS = 1 << 12;

  /** So many of the last bytes rule out nearly every other string. */
  private static final int ENDING_BYTES = 4;

  private final List<byte[]> names = new ArrayList<>();
  private final boolean[] endings = new boolean[ENDINGS];
  private final int overlap;

  private NameScan(Set<String> wanted) {
    int longest = ENDING_BYTES;
    for (String name : wanted) {
      byte[] bytes = name.getBytes(StandardCharsets.ISO_8859_1);
      names.add(bytes);
      longest = Math.max(longest, bytes.length);
      if (bytes.length < ENDING_BYTES) {
        Arrays.fill(endings, true);
      } else {
        endings[ending(bytes, bytes.length)] = true;
      }
    }
    overlap = longest;
  }

  /** Linkers let one name be the tail of another, so a match need not follow a zero byte. */
  static Map<Long, String> offsets(Bytes strings, Set<String> names) {
    return new NameScan(names).scan(strings);
  }

  /** Each chunk is read behind the end of the last, where a name may have begun. */
  private Map<Long, String> scan(Bytes strings) {
    Map<Long, String> offsets = new HashMap<>();
    byte[] window = new byte[overlap + CHUNK];
    for (long start = 0; start < strings.size(); start += CHUNK) {
      System.arraycopy(window, CHUNK, window, 0, overlap);
      int limit = overlap + (int) Math.min(CHUNK, strings.size() - start);
      strings.read(start, window, overlap, limit - overlap);
      for (int end = nextEnd(window, overlap, limit);
          end < limit;
          end = nextEnd(window, end + 1, limit)) {
        for (byte[] name : names) {
          int from = end - name.length;
          if (window[from] == name[0] && Arrays.equals(window, from, end, name, 0, name.length)) {
            offsets.put(start + from - overlap, new String(name, StandardCharsets.ISO_8859_1));
          }
        }
      }
    }
    return offsets;
  }

  private int nextEnd(byte[] window, int from, int limit) {
    int at = from;
    while (at < limit && (window[at] != 0 || !endings[ending(window, at)])) {
      at++;
    }
    return at;
  }

  private static int ending(byte[] text, int end) {
    return (((text[end - 4] * 31 + text[end - 3]) * 31 + text[end - 2]) * 31 + text[end - 1])
        & (ENDINGS - 1);
  }
}
