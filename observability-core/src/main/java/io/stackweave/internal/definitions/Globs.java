package io.stackweave.internal.definitions;

/**
 * Matches names, in any letter case, against globs: {@code *} is any text, {@code ?} one character.
 */
public final class Globs {
  private Globs() {}

  /** Not a regular expression, whose backtracking many stars would make endless. */
  public static boolean matches(String glob, String name) {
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
