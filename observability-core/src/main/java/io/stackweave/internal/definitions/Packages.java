package io.stackweave.internal.definitions;

import java.util.Set;

/** Tells from their names whether Java packages have one maker. */
public final class Packages {
  /** Besides the countries', which have two letters. */
  private static final Set<String> DOMAINS = Set.of("com", "org", "net", "edu", "gov", "dev");

  /** Each of these has many projects under it. */
  private static final Set<String> HOSTS =
      Set.of("apache", "eclipse", "github", "gitlab", "google", "springframework", "stackweave");

  private Packages() {}

  /** A class's package, or empty. */
  public static String of(String className) {
    return className.substring(0, Math.max(0, className.lastIndexOf('.')));
  }

  /** What names the project: {@code com.shop} for {@code com.shop.web}, or {@code shop}. */
  public static String root(String packageName) {
    int end = -1;
    String part;
    do {
      int start = end + 1;
      end = packageName.indexOf('.', start);
      if (end < 0) {
        return packageName;
      }
      part = packageName.substring(start, end);
    } while (part.length() == 2 || DOMAINS.contains(part) || HOSTS.contains(part));
    return packageName.substring(0, end);
  }
}
