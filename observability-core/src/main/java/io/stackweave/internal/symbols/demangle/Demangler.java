package io.stackweave.internal.symbols.demangle;

import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Gives a function's name without return type, parameters, qualifiers, hash or clone suffix. */
public final class Demangler {
  private static final int LONGEST_CXX_NAME = 4096;
  private static final Pattern CXX_DECORATION =
      Pattern.compile("\\[abi:\\w+]|(?: const| volatile| restrict| &&?){1,4}$");
  private static final Pattern C_CLONE_SUFFIX =
      Pattern.compile(
          "\\.(?:cold|part|isra|constprop|lto_priv|localalias|llvm|__uniq|specialized|\\d+)(?:\\..*)?$");

  private final UnaryOperator<String> cxxDemangler;

  /** The argument is {@code __cxa_demangle}, and returns its input when it fails. */
  public Demangler(UnaryOperator<String> cxxDemangler) {
    this.cxxDemangler = cxxDemangler;
  }

  public static boolean isMangled(String symbol) {
    return symbol.startsWith("_Z") || symbol.startsWith("_R");
  }

  /** A symbol that cannot be demangled stays as it is. */
  public String name(String symbol) {
    if (symbol.startsWith("_R")) {
      return RustV0.demangle(symbol).orElse(symbol);
    }
    if (symbol.startsWith("_Z")) {
      return symbol.contains(RustLegacy.HASH_MARK)
          ? RustLegacy.demangle(symbol).orElseGet(() -> cxxName(symbol))
          : cxxName(symbol);
    }
    String name =
        symbol.indexOf('.') < 0 ? symbol : C_CLONE_SUFFIX.matcher(symbol).replaceFirst("");
    return name.isEmpty() ? symbol : name;
  }

  /**
   * A function's symbol is its name followed by its types, and a name alone is a valid symbol: that
   * of a variable. So the shortest prefix that demangles is the name, and no C++ declarator has to
   * be taken apart as text.
   */
  private String cxxName(String symbol) {
    boolean nested = symbol.startsWith("_ZN") || symbol.startsWith("_ZZ");
    for (int end = 4; end <= Math.min(symbol.length(), LONGEST_CXX_NAME); end++) {
      boolean templateOrTagFollows = symbol.startsWith("I", end) || symbol.startsWith("B", end);
      if (templateOrTagFollows || (nested && symbol.charAt(end - 1) != 'E')) {
        continue;
      }
      String prefix = symbol.substring(0, end);
      String name = cxxDemangler.apply(prefix);
      if (!name.equals(prefix)) {
        boolean bare = name.indexOf(' ') < 0 && name.indexOf('[') < 0;
        return bare ? name : CXX_DECORATION.matcher(name).replaceAll("");
      }
    }
    return symbol;
  }
}
