package io.stackweave.internal.symbols.demangle;

import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Rust's first scheme: a C++ nested name with escapes, whose last part is a hash. */
final class RustLegacy {
  /** A symbol without this is none, and need not cost the patterns below. */
  static final String HASH_MARK = "17h";

  private static final Pattern SYMBOL = Pattern.compile("_ZN(.+)17h\\p{XDigit}{16}E(?:\\..*)?");
  private static final Pattern LENGTH = Pattern.compile("[1-9]\\d{0,4}");
  private static final Pattern ESCAPE =
      Pattern.compile("^_(?=\\$)|\\.\\.|\\$(?:[A-Z]{1,2}|u(\\p{XDigit}{1,5}))\\$");
  private static final Map<String, String> ESCAPES =
      Map.of(
          "_", "", "..", "::", "$SP$", "@", "$BP$", "*", "$RF$", "&", "$LT$", "<", "$GT$", ">",
          "$LP$", "(", "$RP$", ")", "$C$", ",");

  private RustLegacy() {}

  static Optional<String> demangle(String symbol) {
    Matcher whole = SYMBOL.matcher(symbol);
    if (!whole.matches()) {
      return Optional.empty();
    }
    String parts = whole.group(1);
    Matcher length = LENGTH.matcher(parts);
    StringJoiner path = new StringJoiner("::");
    for (int at = 0; at < parts.length(); ) {
      if (!length.region(at, parts.length()).lookingAt()) {
        return Optional.empty();
      }
      at = length.end() + Integer.parseInt(length.group());
      if (at > parts.length()) {
        return Optional.empty();
      }
      path.add(ESCAPE.matcher(parts.substring(length.end(), at)).replaceAll(RustLegacy::unescape));
    }
    return Optional.of(path.toString());
  }

  private static String unescape(MatchResult escape) {
    return Matcher.quoteReplacement(
        escape.group(1) != null
            ? Character.toString(Integer.parseInt(escape.group(1), 16))
            : ESCAPES.getOrDefault(escape.group(), escape.group()));
  }
}
