package io.stackweave.internal.symbols.kernel;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.stackweave.internal.definitions.Frame;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.Arrays;

/** The kernel's functions by address, from {@code /proc/kallsyms}. */
public final class KernelSymbols {
  /** What reading a distribution's table takes of the heap, at most. */
  public static final long HEAP_BYTES = 32 << 20;

  public static final Frame UNKNOWN = Frame.kernel("[unknown kernel code]", "");

  /** The table tells no sizes, and code that is loaded later may lie behind any function. */
  private static final long LONGEST_FUNCTION = 64 << 10;

  private static final int NO_FUNCTION = -1;

  /** Each function's line without its address, such as {@code t xfs_read\t[xfs]\n}. */
  private final StringBuilder lines = new StringBuilder();

  private long[] starts = new long[1 << 12];
  private int[] lineAt = new int[starts.length];
  private int size;

  private KernelSymbols() {}

  public static KernelSymbols read(InputStream kallsyms) throws IOException {
    KernelSymbols symbols = new KernelSymbols();
    BufferedReader in = new BufferedReader(new InputStreamReader(kallsyms, ISO_8859_1));
    for (String line; (line = in.readLine()) != null; ) {
      symbols.add(line);
    }
    symbols.sort();
    symbols.lines.trimToSize();
    return symbols;
  }

  /** It is if the kernel hides its addresses from this process. */
  public boolean isEmpty() {
    return size == 0;
  }

  /** Frames have no address, which would tell a file's readers where the kernel lies. */
  public Frame at(long address) {
    int found = Arrays.binarySearch(starts, 0, size, address);
    int index = found >= 0 ? found : -found - 2;
    if (index < 0
        || lineAt[index] == NO_FUNCTION
        || Long.compareUnsigned(address - starts[index], LONGEST_FUNCTION) > 0) {
      return UNKNOWN;
    }
    String[] parts = line(lineAt[index]).substring(2).split("\t", 2);
    return Frame.kernel(parts[0], parts.length == 1 ? "" : parts[1]);
  }

  private void add(String line) {
    int space = line.indexOf(' ');
    long address = space <= 0 ? 0 : Long.parseUnsignedLong(line, 0, space, 16);
    if (address == 0 || line.length() < space + 4) {
      return;
    }
    if (size == starts.length) {
      starts = Arrays.copyOf(starts, size * 3 / 2);
      lineAt = Arrays.copyOf(lineAt, starts.length);
    }
    // Data and the padding before a function only tell where the one before ends.
    boolean isFunction =
        "tTwW".indexOf(line.charAt(space + 1)) >= 0 && !line.startsWith("__pfx_", space + 3);
    starts[size] = address;
    lineAt[size++] = isFunction ? lines.length() : NO_FUNCTION;
    if (isFunction) {
      lines.append(line, space + 1, line.length()).append('\n');
    }
  }

  /** Leaves one symbol for each address. */
  private void sort() {
    long[] sorted = Arrays.copyOf(starts, size);
    Arrays.sort(sorted);
    int distinct = 0;
    for (long start : sorted) {
      if (distinct == 0 || sorted[distinct - 1] != start) {
        sorted[distinct++] = start;
      }
    }
    int[] chosen = new int[distinct];
    Arrays.fill(chosen, NO_FUNCTION);
    for (int i = 0; i < size; i++) {
      if (lineAt[i] != NO_FUNCTION) {
        int at = Arrays.binarySearch(sorted, 0, distinct, starts[i]);
        if (chosen[at] == NO_FUNCTION || rank(lineAt[i]) > rank(chosen[at])) {
          chosen[at] = lineAt[i];
        }
      }
    }
    starts = sorted;
    lineAt = chosen;
    size = distinct;
  }

  /** Among the names of one function: a global one, then one with no underscore in front. */
  private int rank(int at) {
    return (lines.charAt(at) == 'T' ? 2 : 0) + (lines.charAt(at + 2) == '_' ? 0 : 1);
  }

  private String line(int at) {
    return lines.substring(at, lines.indexOf("\n", at));
  }
}
