package io.stackweave.internal.aggregate;

import java.util.List;
import java.util.regex.Pattern;

/**
 * Picks threads by comma-separated globs, in which {@code *} is any text and {@code ?} any one
 * character.
 */
public final class ThreadFilter {
  private final List<String> globs;

  public ThreadFilter(String text) {
    globs =
        Pattern.compile("[,\\r\\n]")
            .splitAsStream(text)
            .map(String::strip)
            .filter(glob -> !glob.isEmpty())
            .toList();
  }

  public boolean takesAll() {
    return globs.isEmpty();
  }

  /** It runs for each sample, so it makes no stream and no iterator. */
  public boolean takes(String name) {
    for (int i = 0; i < globs.size(); i++) {
      if (matches(globs.get(i), name.strip())) {
        return true;
      }
    }
    return takesAll();
  }

  /** Not a regular expression, whose backtracking many stars would make endless. */
  private static boolean matches(String glob, String name) {
    int star = -1;
    int resumeAt = 0;
    int inGlob = 0;
    for (int inName = 0; inName < name.length(); ) {
      char wanted = inGlob < glob.length() ? glob.charAt(inGlob) : 0;
      if (wanted == '*') {
        star = ++inGlob;
        resumeAt = inName;
      } else if (inGlob < glob.length()
          && (wanted == '?'
              || Character.toLowerCase(wanted) == Character.toLowerCase(name.charAt(inName)))) {
        inGlob++;
        inName += wanted == '?' ? Character.charCount(name.codePointAt(inName)) : 1;
      } else if (star >= 0) {
        inGlob = star;
        inName = ++resumeAt;
      } else {
        return false;
      }
    }
    while (inGlob < glob.length() && glob.charAt(inGlob) == '*') {
      inGlob++;
    }
    return inGlob == glob.length();
  }
}
