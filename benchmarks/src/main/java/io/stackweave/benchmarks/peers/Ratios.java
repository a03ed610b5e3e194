package io.stackweave.benchmarks.peers;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Pairs of measurements, from rounds in which two tools alternate. */
final class Ratios {
  private final String what;
  private final String unit;
  private final List<double[]> rounds = new ArrayList<>();

  Ratios(String what, String unit) {
    this.what = what;
    this.unit = unit;
  }

  void add(double ours, double peers) {
    rounds.add(new double[] {ours, peers});
  }

  /**
   * Prints the medians, and the median ratio with its 95% confidence interval. Up to eight rounds
   * that is their whole range.
   */
  void print(String peer) {
    double[] ratios = rounds.stream().mapToDouble(round -> round[0] / round[1]).sorted().toArray();
    int outside = (int) Math.max(0, (ratios.length - 1.96 * Math.sqrt(ratios.length)) / 2 - 0.5);
    System.out.printf(
        Locale.ROOT,
        "  %s: %.1f %s, %s %.1f %s; ratio %.3f (%.3f to %.3f, %d rounds)%n",
        what,
        median(rounds.stream().mapToDouble(round -> round[0]).toArray()),
        unit,
        peer,
        median(rounds.stream().mapToDouble(round -> round[1]).toArray()),
        unit,
        median(ratios),
        ratios[outside],
        ratios[ratios.length - 1 - outside],
        ratios.length);
  }

  static double median(double[] values) {
    return Arrays.stream(values).sorted().skip(values.length / 2).findFirst().orElse(Double.NaN);
  }
}
