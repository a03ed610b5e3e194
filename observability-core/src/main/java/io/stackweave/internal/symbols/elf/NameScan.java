package io.stackweave.internal.symbols.elf;

import io.stackweave.internal.symbols.bytes.Bytes;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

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

  private final @Nullable Name[] byEnding = new Name[ENDINGS];
  private final int overlap;

  /** With the next of the same ending. */
  private static final class Name {
    final String text;
    final byte[] bytes;
    final @Nullable Name next;

    Name(String text, byte[] bytes, @Nullable Name next) {
      this.text = text;
      this.bytes = bytes;
      this.next = next;
    }
  }

  private NameScan(Set<String> wanted) {
    int longest = ENDING_BYTES;
    for (String name : wanted) {
      byte[] bytes = name.getBytes(StandardCharsets.ISO_8859_1);
      longest = Math.max(longest, bytes.length);
      boolean anyEnding = bytes.length < ENDING_BYTES;
      int first = anyEnding ? 0 : ending(bytes, bytes.length);
      for (int ending = first; ending < (anyEnding ? ENDINGS : first + 1); ending++) {
        byEnding[ending] = new Name(name, bytes, byEnding[ending]);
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
        for (Name name = byEnding[ending(window, end)]; name != null; name = name.next) {
          int from = end - name.bytes.length;
          if (window[from] == name.bytes[0]
              && Arrays.equals(window, from, end, name.bytes, 0, name.bytes.length)) {
            offsets.put(start + from - overlap, name.text);
          }
        }
      }
    }
    return offsets;
  }

  private int nextEnd(byte[] window, int from, int limit) {
    int at = from;
    while (at < limit && (window[at] != 0 || byEnding[ending(window, at)] == null)) {
      at++;
    }
    return at;
  }

  private static int ending(byte[] text, int end) {
    return (((text[end - 4] * 31 + text[end - 3]) * 31 + text[end - 2]) * 31 + text[end - 1])
        & (ENDINGS - 1);
  }
}
