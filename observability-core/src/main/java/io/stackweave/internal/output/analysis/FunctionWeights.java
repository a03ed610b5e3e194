package io.stackweave.internal.output.analysis;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import java.util.Arrays;

/**
 * The weight of each function, by the id of its name in a {@link NameTree}.
 *
 * @param self of the samples that end in it
 * @param total of those that have it anywhere. A function that recurses counts once.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record FunctionWeights(long[] self, long[] total) {
  public static FunctionWeights of(NameTree tree, Tally leaves) {
    long[] self = new long[tree.names().size()];
    long[] total = new long[self.length];
    int[] countedFor = new int[self.length];
    Arrays.fill(countedFor, -1);
    for (int entry = 0; entry < leaves.size(); entry++) {
      self[tree.nameId(leaves.second(entry))] += leaves.weight(entry);
      for (int node = leaves.second(entry); node != NO_CONTEXT; node = tree.parent(node)) {
        int name = tree.nameId(node);
        if (countedFor[name] != entry) {
          countedFor[name] = entry;
          total[name] += leaves.weight(entry);
        }
      }
    }
    return new FunctionWeights(self, total);
  }
}
