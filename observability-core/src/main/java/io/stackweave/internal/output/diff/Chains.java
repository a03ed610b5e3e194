package io.stackweave.internal.output.diff;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import io.stackweave.internal.output.analysis.NameTree;
import io.stackweave.internal.output.analysis.Tally;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Finds the functions whose totals change as one, because each passes the change to the next. */
final class Chains {
  /** How much of a change may lie outside a call, and how far a chain's changes may spread. */
  private static final double SLACK = 0.1, SPREAD = 0.2;

  private final double[] changes;
  private final int[] heads;
  private final double[] least;
  private final double[] most;

  private Chains(double[] changes) {
    this.changes = changes;
    heads = new int[changes.length];
    Arrays.setAll(heads, name -> name);
    least = Arrays.stream(changes).map(Math::abs).toArray();
    most = least.clone();
  }

  /**
   * Every function's name, in chains with the deepest first.
   *
   * @param leaves the weights before and after
   * @param changes by name, the change of its total
   */
  static Collection<List<Integer>> of(
      NameTree tree, Tally[] leaves, Comparison comparison, double[] changes) {
    Tally before = new Tally();
    Tally after = new Tally();
    int[] depths = new int[changes.length];
    Arrays.fill(depths, Integer.MAX_VALUE);
    for (int side = 0; side < leaves.length; side++) {
      for (int entry = 0; entry < leaves[side].size(); entry++) {
        long weight = leaves[side].weight(entry);
        List<Integer> names = rootFirst(tree, leaves[side].second(entry));
        Set<Long> counted = new HashSet<>();
        for (int depth = 0; depth < names.size(); depth++) {
          int name = names.get(depth);
          depths[name] = Math.min(depths[name], depth);
          if (depth > 0 && counted.add((long) names.get(depth - 1) << 32 | name)) {
            // Both get every call, so that they number them alike.
            before.add(names.get(depth - 1), name, side == 0 ? weight : 0);
            after.add(names.get(depth - 1), name, side == 0 ? 0 : weight);
          }
        }
      }
    }
    Chains chains = new Chains(changes);
    for (int call = 0; call < before.size(); call++) {
      double change =
          after.weight(call) * comparison.after().scale()
              - before.weight(call) * comparison.before().scale();
      chains.join(before.first(call), before.second(call), change);
    }
    Map<Integer, List<Integer>> members = new TreeMap<>();
    for (int name = 0; name < changes.length; name++) {
      members.computeIfAbsent(chains.head(name), unused -> new ArrayList<>()).add(name);
    }
    members.values().forEach(chain -> chain.sort(Comparator.comparingInt(name -> -depths[name])));
    return members.values();
  }

  private static List<Integer> rootFirst(NameTree tree, int leaf) {
    List<Integer> names = new ArrayList<>();
    for (int node = leaf; node != NO_CONTEXT; node = tree.parent(node)) {
      names.add(tree.nameId(node));
    }
    Collections.reverse(names);
    return names;
  }

  private void join(int caller, int callee, double changeOfCall) {
    int one = head(caller);
    int other = head(callee);
    double low = Math.min(least[one], least[other]);
    double high = Math.max(most[one], most[other]);
    if (explains(changeOfCall, caller)
        && explains(changeOfCall, callee)
        && high - low <= SPREAD * high) {
      heads[other] = one;
      least[one] = low;
      most[one] = high;
    }
  }

  private boolean explains(double changeOfCall, int name) {
    return Math.abs(changes[name] - changeOfCall) < SLACK * Math.abs(changes[name]);
  }

  private int head(int name) {
    int at = name;
    while (heads[at] != at) {
      heads[at] = heads[heads[at]];
      at = heads[at];
    }
    return at;
  }
}
