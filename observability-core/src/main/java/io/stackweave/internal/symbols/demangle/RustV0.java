package io.stackweave.internal.symbols.demangle;

import java.math.BigInteger;
import java.util.Optional;

/** Rust's v0 scheme. Each method reads one rule of its grammar, and prints as it goes. */
final class RustV0 {
  private static final int DEEPEST = 100;

  /** Back references can double the text at each step. */
  private static final int MOST_WORK = 1 << 16;

  private static final String BASE_62 =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

  /** By letter, from {@code a}. */
  private static final String[] BASIC_TYPES = {
    "i8", "bool", "char", "f64", "str", "f32", "", "u8", "isize", "usize", "", "i32", "u32", "i128",
    "u128", "_", "", "", "i16", "u16", "()", "...", "", "i64", "u64", "!"
  };

  private final String symbol;
  private final StringBuilder out = new StringBuilder();
  private int at;
  private int depth;
  private int work;
  private long boundLifetimes;

  private RustV0(String symbol) {
    this.symbol = symbol;
  }

  static Optional<String> demangle(String symbol) {
    RustV0 parser = new RustV0(symbol.substring(2));
    try {
      parser.path(true);
      return Optional.of(parser.out.toString()).filter(name -> !name.isEmpty());
    } catch (IllegalArgumentException | ArithmeticException malformed) {
      return Optional.empty();
    }
  }

  private void path(boolean inValue) {
    if (openPath(inValue)) {
      out.append('>');
    }
  }

  /** Returns whether the path ends in generic arguments, whose bracket is still open. */
  private boolean openPath(boolean inValue) {
    require(++depth < DEEPEST);
    boolean open = false;
    char tag = next();
    switch (tag) {
      case 'C' -> {
        optionalNumber('s');
        out.append(identifier());
      }
      case 'N' -> nestedPath(inValue);
      case 'M', 'X', 'Y' -> {
        if (tag != 'Y') {
          int length = out.length();
          optionalNumber('s');
          path(false);
          out.setLength(length);
        }
        out.append('<');
        type();
        if (tag != 'M') {
          out.append(" as ");
          path(false);
        }
        out.append('>');
      }
      case 'I' -> {
        path(inValue);
        out.append(inValue ? "::<" : "<");
        list(", ", this::genericArgument);
        open = true;
      }
      case 'B' -> {
        int resume = jumpBack();
        open = openPath(inValue);
        at = resume;
      }
      default -> require(false);
    }
    depth--;
    return open;
  }

  private void nestedPath(boolean inValue) {
    char namespace = next();
    path(inValue);
    long disambiguator = optionalNumber('s');
    String name = identifier();
    if (Character.isUpperCase(namespace)) {
      out.append("::{")
          .append(
              namespace == 'C' ? "closure" : namespace == 'S' ? "shim" : String.valueOf(namespace))
          .append(name.isEmpty() ? "" : ":" + name)
          .append('#')
          .append(disambiguator)
          .append('}');
    } else if (!name.isEmpty()) {
      out.append("::").append(name);
    }
  }

  private void genericArgument() {
    if (eat('L')) {
      lifetime(number());
    } else if (eat('K')) {
      constant();
    } else {
      type();
    }
  }

  private void type() {
    require(++depth < DEEPEST);
    char tag = next();
    switch (tag) {
      case 'A', 'S' -> {
        out.append('[');
        type();
        if (tag == 'A') {
          out.append("; ");
          constant();
        }
        out.append(']');
      }
      case 'T' -> tuple(this::type);
      case 'R', 'Q' -> {
        out.append('&');
        long lifetime = eat('L') ? number() : 0;
        if (lifetime != 0) {
          lifetime(lifetime);
          out.append(' ');
        }
        out.append(tag == 'Q' ? "mut " : "");
        type();
      }
      case 'P', 'O' -> {
        out.append(tag == 'P' ? "*const " : "*mut ");
        type();
      }
      case 'F' -> withBinder(this::signature);
      case 'D' -> {
        out.append("dyn ");
        withBinder(() -> list(" + ", this::dynTrait));
        require(eat('L'));
        long lifetime = number();
        if (lifetime != 0) {
          out.append(" + ");
          lifetime(lifetime);
        }
      }
      case 'B' -> {
        int resume = jumpBack();
        type();
        at = resume;
      }
      default -> {
        if (tag >= 'a' && tag <= 'z') {
          require(!BASIC_TYPES[tag - 'a'].isEmpty());
          out.append(BASIC_TYPES[tag - 'a']);
        } else {
          at--;
          path(false);
        }
      }
    }
    depth--;
  }

  private void signature() {
    out.append(eat('U') ? "unsafe " : "");
    if (eat('K')) {
      out.append("extern \"").append(eat('C') ? "C" : identifier().replace('_', '-')).append("\" ");
    }
    out.append("fn(");
    list(", ", this::type);
    out.append(')');
    if (!eat('u')) {
      out.append(" -> ");
      type();
    }
  }

  private void dynTrait() {
    boolean open = openPath(false);
    while (eat('p')) {
      out.append(open ? ", " : "<").append(identifier()).append(" = ");
      open = true;
      type();
    }
    out.append(open ? ">" : "");
  }

  /** Stable Rust has only integers, booleans and characters as constant arguments. */
  private void constant() {
    require(++depth < DEEPEST);
    char tag = next();
    if (tag == 'B') {
      int resume = jumpBack();
      constant();
      at = resume;
    } else if (tag == 'p') {
      out.append('_');
    } else {
      require("abchijlmnostxy".indexOf(tag) >= 0);
      out.append(eat('n') ? "-" : "");
      int start = at;
      while (next() != '_') {
        require(at - start <= 32);
      }
      BigInteger value = new BigInteger("0" + symbol.substring(start, at - 1), 16);
      switch (tag) {
        case 'b' -> out.append(value.signum() != 0);
        case 'c' -> out.append('\'').appendCodePoint(value.intValueExact()).append('\'');
        default -> out.append(value);
      }
    }
    depth--;
  }

  private void withBinder(Runnable body) {
    long count = optionalNumber('G');
    require(count < DEEPEST);
    for (long i = 0; i < count; i++) {
      out.append(i == 0 ? "for<" : ", ");
      boundLifetimes++;
      lifetime(1);
    }
    out.append(count > 0 ? "> " : "");
    body.run();
    boundLifetimes -= count;
  }

  private void lifetime(long index) {
    require(index <= boundLifetimes);
    long nth = boundLifetimes - index;
    out.append('\'')
        .append(index == 0 ? "_" : nth < 26 ? String.valueOf((char) ('a' + nth)) : "_" + nth);
  }

  private void tuple(Runnable item) {
    out.append('(');
    int count = list(", ", item);
    out.append(count == 1 ? ",)" : ")");
  }

  private int list(String separator, Runnable item) {
    int count = 0;
    while (!eat('E')) {
      out.append(count++ > 0 ? separator : "");
      item.run();
    }
    return count;
  }

  private String identifier() {
    boolean punycode = eat('u');
    int length = next() - '0';
    require(length >= 0 && length <= 9);
    while (length > 0 && at < symbol.length() && BASE_62.lastIndexOf(symbol.charAt(at), 9) >= 0) {
      length = Math.addExact(Math.multiplyExact(length, 10), next() - '0');
    }
    eat('_');
    require(length <= symbol.length() - at);
    String name = symbol.substring(at, at + length);
    at += length;
    work += length;
    return punycode ? Punycode.decode(name) : name;
  }

  /** Moves to the target of a back reference, and returns where to go on afterwards. */
  private int jumpBack() {
    int tag = at - 1;
    long target = number();
    require(target < tag);
    int resume = at;
    at = (int) target;
    return resume;
  }

  private long optionalNumber(char tag) {
    return eat(tag) ? number() + 1 : 0;
  }

  /** A crate's disambiguator takes all 64 bits, and is never printed, so the top one is dropped. */
  private long number() {
    if (eat('_')) {
      return 0;
    }
    long value = 0;
    while (!eat('_')) {
      int digit = BASE_62.indexOf(next());
      require(digit >= 0);
      value = value * 62 + digit;
    }
    return (value + 1) & Long.MAX_VALUE;
  }

  private boolean eat(char expected) {
    boolean found = at < symbol.length() && symbol.charAt(at) == expected;
    at += found ? 1 : 0;
    return found;
  }

  private char next() {
    require(at < symbol.length() && ++work < MOST_WORK && out.length() < MOST_WORK);
    return symbol.charAt(at++);
  }

  private static void require(boolean wellFormed) {
    if (!wellFormed) {
      throw new IllegalArgumentException("not a Rust symbol");
    }
  }
}
