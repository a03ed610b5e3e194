package io.stackweave.internal.definitions;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The variables of a thread's frames in a snapshot, as text that is already masked. It is kept in
 * {@link Location#properties()}.
 *
 * @param scopes one for each Java frame, the innermost first
 */
public record Values(List<Scope> scopes) {
  /** Begins the text of a value that is not known. */
  public static final String UNKNOWN = "<unknown: ";

  private static final String PREFIX = "values.";
  private static final String FRAMES = PREFIX + "frames";
  private static final String EQUALS = "\t";

  /** Those of the frames that most stacks have, which all threads share. */
  private static final List<String> KEYS =
      IntStream.range(0, 256).mapToObj(i -> PREFIX + i).toList();

  private static final int PROPERTY_BYTES = 48;

  /**
   * The variables of one frame.
   *
   * @param text the method's name and then a line for each; empty if there are none
   */
  public record Scope(String text) {
    public Scope(String method, List<Variable> variables) {
      this(variables.isEmpty() ? "" : spell(method, variables));
    }

    private static String spell(String method, List<Variable> variables) {
      StringBuilder text = new StringBuilder(method);
      variables.forEach(one -> text.append('\n').append(one.name).append(EQUALS).append(one.value));
      return text.toString();
    }
  }

  /** Neither part has a tab or a line break. */
  public record Variable(String name, String value) {}

  /** A line for each variable. Those that are unknown for one reason share a line at the end. */
  public static List<String> describe(List<Variable> variables) {
    List<String> lines = new ArrayList<>();
    Map<String, String> namesByReason = new LinkedHashMap<>();
    for (Variable variable : variables) {
      if (variable.value.startsWith(UNKNOWN)) {
        namesByReason.merge(variable.value, variable.name, (first, next) -> first + ", " + next);
      } else {
        lines.add(variable.name + " = " + variable.value);
      }
    }
    namesByReason.forEach((reason, names) -> lines.add(names + " = " + reason));
    return lines;
  }

  public static boolean areIn(Location thread) {
    return thread.properties().containsKey(FRAMES);
  }

  /**
   * The variables of each frame of a thread's stack, which is given leaf first. There are none
   * unless its Java frames are still those that were read, as they may not be in a slice.
   */
  public static List<List<Variable>> along(List<Frame> stack, Location thread) {
    List<List<Variable>> none = Collections.nCopies(stack.size(), List.of());
    if (!areIn(thread)) {
      return none;
    }
    List<List<Variable>> all = new ArrayList<>(none);
    int java = 0;
    for (int i = 0; i < stack.size(); i++) {
      Frame frame = stack.get(i);
      String text = frame.kind().isJava() ? thread.properties().get(keyOf(java++)) : null;
      if (text != null) {
        if (!text.startsWith(frame.name() + "\n")) {
          return none;
        }
        all.set(i, variablesIn(text.substring(frame.name().length() + 1)));
      }
    }
    return Integer.toString(java).equals(thread.properties().get(FRAMES)) ? all : none;
  }

  /** For {@link Location#withProperties}. */
  public Map<String, String> toProperties() {
    Map<String, String> properties = new HashMap<>();
    for (int i = 0; i < scopes.size(); i++) {
      if (!scopes.get(i).text.isEmpty()) {
        properties.put(keyOf(i), scopes.get(i).text);
      }
    }
    if (!properties.isEmpty()) {
      properties.put(FRAMES, Integer.toString(scopes.size()));
    }
    return properties;
  }

  /** About how much heap the values of some threads take, if they share none. */
  public static long bytesIn(List<Location> threads) {
    long bytes = 0;
    for (Location thread : threads) {
      if (areIn(thread)) {
        for (String text : thread.properties().values()) {
          bytes += PROPERTY_BYTES + text.length();
        }
      }
    }
    return bytes;
  }

  private static String keyOf(int frame) {
    return frame < KEYS.size() ? KEYS.get(frame) : PREFIX + frame;
  }

  /** It may come from a file, so a malformed line is skipped. */
  private static List<Variable> variablesIn(String text) {
    List<Variable> variables = new ArrayList<>();
    for (String line : text.split("\n", -1)) {
      int at = line.indexOf(EQUALS);
      if (at > 0) {
        variables.add(new Variable(line.substring(0, at), line.substring(at + 1)));
      }
    }
    return variables;
  }
}
