package io.stackweave.jmx.internal.triggers;

/**
 * One rule in the table of rules.
 *
 * @param value the latest reading, in seconds for a time; NaN when there is none
 * @param problem why the rule cannot fire as things stand, or empty
 */
public record RuleRow(
    int number, String rule, String state, double value, long fired, String problem) {
  static final String WAITING = "waiting for its meter";

  public String line() {
    if (state.equals(WAITING)) {
      return "#"
          + number
          + " "
          + rule
          + ": it will be watched from the first use of its meter, such as the first request (so"
          + " far "
          + problem
          + ")";
    }
    return "#" + number + " " + rule + ": " + (problem.isEmpty() ? state : problem);
  }
}
