package io.stackweave.agent.values;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;

/** A type of generated variable: how a program makes and uses one, and how a dump must spell it. */
enum Sort {
  INT("int", "(int) mix(#)", "@", mixed -> "" + (int) mixed),
  LONG("long", "mix(#)", "@", mixed -> mixed + "L"),
  SHORT("short", "(short) mix(#)", "@", mixed -> "" + (short) mixed),
  BYTE("byte", "(byte) mix(#)", "@", mixed -> "" + (byte) mixed),
  CHAR(
      "char",
      "(char) ('a' + (mix(#) & 15))",
      "@",
      mixed -> "'" + (char) ('a' + (mixed & 15)) + "'"),
  BOOLEAN("boolean", "mix(#) < 0", "(@ ? 1 : 2)", mixed -> "" + (mixed < 0)),
  FLOAT("float", "(short) mix(#) / 4f", "(long) @", mixed -> (short) mixed / 4f + "f"),
  DOUBLE("double", "(int) mix(#) / 8.0", "(long) @", mixed -> "" + (int) mixed / 8.0),
  STRING("String", "text(#)", "use(@)", Sort::text),
  BOX("Long", "Long.valueOf(mix(#))", "use(@)", mixed -> mixed + "L"),
  ENUM(
      "TimeUnit",
      "unit(#)",
      "use(@)",
      mixed -> "TimeUnit." + List.of(TimeUnit.values()).get((int) (mixed & 3))),
  ARRAY("int[]", "new int[(int) (mix(#) & 7)]", "use(@)", mixed -> "int[" + (mixed & 7) + "]"),
  PAIR(
      "Stage.Pair",
      "new Stage.Pair((int) mix(#), text(#))",
      "use(@)",
      mixed -> "Stage$Pair{number=" + (int) mixed + ", text=" + text(mixed) + "}"),
  // The JIT keeps these in its tables, and not in the frame.
  SAMEINT("int", "-123456", "@", mixed -> "-123456"),
  SAMELONG("long", "-9876543210123L", "@", mixed -> "-9876543210123L"),
  SAMEDOUBLE("double", "-2.7182818", "(long) @", mixed -> "-2.7182818"),
  SAMEFLOAT("float", "1.5f", "(long) @", mixed -> "1.5f"),
  SAMESTRING("String", "\"line\\n\\u20ac\"", "use(@)", mixed -> "\"line\\n\u20ac\""),
  NULL("Object", "null", "use(@)", mixed -> "null");

  final String type;
  private final String maker;
  private final String user;

  @SuppressWarnings("ImmutableEnumChecker") // Each is a pure function.
  private final LongFunction<String> spelling;

  Sort(String type, String maker, String user, LongFunction<String> spelling) {
    this.type = type;
    this.maker = maker;
    this.user = user;
    this.spelling = spelling;
  }

  String make(int salt) {
    return maker.replace("#", "seed, " + salt);
  }

  /** An expression that reads a variable and gives a number. */
  String use(String variable) {
    return user.replace("@", variable);
  }

  String expected(int seed, int salt) {
    long mixed = (seed * 1_000_003L + salt) * 0x9e3779b97f4a7c15L;
    return spelling.apply(mixed ^ mixed >>> 29);
  }

  private static String text(long mixed) {
    return '"' + Long.toString(mixed, 36) + '"';
  }
}
