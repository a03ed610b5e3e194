package io.stackweave.agent.values;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;

/**
 * Writes chains of methods that call each other, for the program Stage. A variable's name tells
 * whether it is read after the call, its {@link Sort} and its salt: {@code live_LONG_17}.
 */
final class Chains {
  private static final int COUNT = 8, LENGTH = 5;

  private final Random random;
  private final StringBuilder out = new StringBuilder();
  private int salt;

  private record Variable(boolean live, Sort sort, int salt) {
    String name() {
      return (live ? "live_" : "dead_") + sort + "_" + salt;
    }

    String use() {
      return "sum += " + sort.use(name()) + ";\n";
    }
  }

  private Chains(long seed) {
    random = new Random(seed);
  }

  static String source(long seed) {
    return new Chains(seed).write();
  }

  private String write() {
    out.append("import java.util.concurrent.TimeUnit;\n");
    out.append("class Chains extends Stage {\nstatic final int COUNT = " + COUNT + ";\n");
    StringBuilder cases = new StringBuilder();
    for (int chain = 0; chain < COUNT; chain++) {
      String call = "next(seed)";
      for (int link = 0; link < LENGTH; link++) {
        call = method("link" + chain + "_" + link, call, chain);
      }
      cases.append("case " + chain + ": return " + call + ";\n");
    }
    out.append("static long enter(int chain, int seed) throws Exception {\n");
    return out + "switch (chain % COUNT) {\n" + cases + "}\nreturn 0;\n}\n}\n";
  }

  /** Returns a call of it. Some methods are small enough to be inlined. */
  private String method(String name, String call, int chain) {
    boolean small = random.nextBoolean();
    List<Variable> parameters = variables(small ? 2 : 9);
    List<Variable> locals = variables(small ? 3 : 12);
    out.append("static long " + name + "(int seed");
    parameters.forEach(one -> out.append(", " + one.sort.type + " " + one.name()));
    out.append(") throws Exception {\nlong sum = 0;\n");
    for (Variable local : locals) {
      declare(local, small);
    }
    List<Variable> all = new ArrayList<>(parameters);
    all.addAll(locals);
    all.stream().filter(one -> !one.live).forEach(one -> out.append(one.use()));
    // Compiled code has never seen the first be true, and counts on the second being of one class.
    out.append(random.nextInt(3) == 0 ? "if (trap) { sum += 7; }\n" : "");
    out.append(chain == 2 ? "sum += shape.sides();\n" : "");
    String uses =
        all.stream().filter(Variable::live).map(Variable::use).collect(Collectors.joining());
    String made = "sum += " + call + ";\n";
    out.append(
        switch (random.nextInt(small ? 1 : 6)) {
          case 0, 1 -> made + uses;
          case 2 -> "for (int pass = 0; pass < passes; pass++) {\n" + uses + made + "}\n";
          case 3 -> "try {\n" + made + "} finally {\n" + uses + "}\n";
          case 4 -> made + "switch (seed & 3) {\ncase 0: sum++;\ncase 1:\ncase 2:\n" + uses + "}\n";
          default -> made + "switch (seed & 1024) {\ncase 0:\ncase 1024:\n" + uses + "}\n";
        });
    out.append("return sum + seed;\n}\n");
    return parameters.stream()
        .map(one -> ", " + one.sort.make(one.salt))
        .collect(Collectors.joining("", name + "(seed", ")"));
  }

  /** Its slot may have held another type before, or the variable itself another value. */
  private void declare(Variable local, boolean plainly) {
    int way = plainly ? 0 : random.nextInt(4);
    if (way == 1) {
      Variable earlier = variables(1).get(0);
      out.append("{ " + earlier.sort.type + " " + earlier.name() + " = ");
      out.append(earlier.sort.make(earlier.salt) + "; " + earlier.use() + "}\n");
    }
    out.append(local.sort.type + " " + local.name() + " = ");
    if (way == 2) {
      out.append(local.sort.make(-1) + ";\n" + local.use() + local.name() + " = ");
    }
    out.append(local.sort.make(local.salt) + ";\n");
  }

  private List<Variable> variables(int count) {
    List<Variable> variables = new ArrayList<>();
    while (variables.size() < count) {
      Sort sort = List.of(Sort.values()).get(random.nextInt(Sort.values().length));
      variables.add(new Variable(random.nextInt(4) > 0, sort, ++salt));
    }
    return variables;
  }
}
