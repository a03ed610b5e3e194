package io.stackweave.internal.values.text;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells secrets by their names, and credentials by the text around them. */
final class SecretNames {
  private static final List<String> WORDS =
      List.of(
          "password",
          "passwd",
          "passphrase",
          "pwd",
          "secret",
          "token",
          "credential",
          "apikey",
          "accesskey",
          "privatekey",
          "authorization",
          "cookie",
          "sessionid");

  /** A placeholder of SQL is no value. */
  private static final Pattern ASSIGNMENT =
      Pattern.compile(
          "(?<![\\w.-])([\\w.-]++)[\"']?\\s*+[=:]\\s*+(?!\\?(?:[\\s,)]|$))"
              + "(?=\"([^\"]*+)|'([^']*+)|\\{([^}]*+)|((?i:bearer |basic )?[^\\s&;,\"')]++))");

  /** The one group of each is the credential. */
  private static final List<Pattern> CREDENTIALS =
      List.of(
          Pattern.compile("://([^/?#\\s]+)@"),
          // A password whose slash or question mark is not encoded, unlike a port before a path.
          Pattern.compile("://([^/?#\\s:]*+:(?!\\d++[/?#])[^\\s@]{1,256}+)@"),
          Pattern.compile("(?i)jdbc:oracle:\\w++:([^@\\s]++)@"),
          Pattern.compile("(?:\\b[Bb]earer|^Basic) ++([\\w.~+/=-]{8,}+)"),
          Pattern.compile("(?i)\\b(?:password|identified by)\\s++'([^']*+)"));

  /** A part of a text, up to before its end. */
  record Span(int start, int end) {}

  private SecretNames() {}

  static boolean isSecret(String name) {
    String plain = name.toLowerCase(Locale.ROOT).replace("_", "").replace("-", "");
    for (String word : WORDS) {
      if (plain.contains(word)) {
        return !word.equals("token") || !plain.contains("tokenizer");
      }
    }
    return plain.equals("pass");
  }

  /** Those of URLs, of headers, of SQL, and of pairs such as {@code password=...}. */
  static List<Span> credentialsIn(String text) {
    List<Span> spans = new ArrayList<>();
    if (text.indexOf('=') < 0 && text.indexOf(':') < 0 && text.indexOf(' ') < 0) {
      return spans;
    }
    for (Pattern pattern : CREDENTIALS) {
      for (Matcher found = pattern.matcher(text); found.find(); ) {
        spans.add(new Span(found.start(1), found.end(1)));
      }
    }
    for (Matcher pair = ASSIGNMENT.matcher(text); pair.find(); ) {
      for (int group = 2; group <= pair.groupCount() && isSecret(pair.group(1)); group++) {
        if (pair.start(group) < pair.end(group)) {
          spans.add(new Span(pair.start(group), pair.end(group)));
        }
      }
    }
    return spans;
  }
}
