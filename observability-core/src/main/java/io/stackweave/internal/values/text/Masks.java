package io.stackweave.internal.values.text;

import io.stackweave.internal.values.text.SecretNames.Span;
import io.stackweave.internal.values.text.Shown.Parts;
import io.stackweave.internal.values.text.Shown.Secret;
import io.stackweave.internal.values.text.Shown.Text;
import io.stackweave.internal.values.text.Shown.Word;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Writes values without their secrets. It first learns all of a snapshot's values, and knows a
 * secret by its content: an address would change with each collection, and miss a copy.
 */
final class Masks {
  static final String MASK = "<masked>";

  /** The most characters that are shown of a string. */
  static final int LONGEST = 300;

  /** Shorter text, and a shorter number, is too common to be masked within other values. */
  private static final int SHORTEST_PART = 6;

  private static final Set<Shown> HARMLESS =
      Set.of(Shown.NULL, new Word("true"), new Word("false"), new Text(""));

  private final Set<Shown> secrets = new HashSet<>();

  /** The secrets that are looked for within strings, by their first characters. */
  private final Map<String, Set<String>> parts = new HashMap<>();

  private final Map<String, List<Span>> credentials = new HashMap<>();
  private final IdentityHashMap<Shown, Boolean> learned = new IdentityHashMap<>();
  private final IdentityHashMap<Shown, String> written = new IdentityHashMap<>();

  void learn(Shown value) {
    if (value instanceof Word || learned.put(value, true) != null) {
      return;
    }
    if (value instanceof Parts object) {
      object.parts().forEach(this::learn);
    } else if (value instanceof Secret secret) {
      learn(secret.value());
      hide(secret.value(), true);
    } else if (value instanceof Text text) {
      for (Span span : credentials.computeIfAbsent(text.start(), SecretNames::credentialsIn)) {
        String credential = text.start().substring(span.start(), span.end());
        hide(new Text(credential), true);
        hide(new Text(credential.replaceFirst("^[^:/ ]*+[:/ ]", "")), true);
      }
    }
  }

  /** The value must have been learned. */
  String write(Shown value) {
    if (value instanceof Word word) {
      return !secrets.isEmpty() && secrets.contains(word) ? MASK : word.text();
    }
    String text = written.get(value);
    if (text == null) {
      text = spell(value);
      written.put(value, text);
    }
    return text;
  }

  private void hide(Shown value, boolean whole) {
    if (value instanceof Text text && !HARMLESS.contains(text)) {
      secrets.add(text);
      if (whole && text.start().length() >= SHORTEST_PART) {
        String start = text.start().substring(0, SHORTEST_PART);
        parts.computeIfAbsent(start, first -> new HashSet<>()).add(text.start());
      }
    } else if (value instanceof Parts object) {
      secrets.add(object);
      object.parts().forEach(part -> hide(part, false));
    } else if (value instanceof Word word && whole && isLongNumber(word.text())) {
      secrets.add(word);
    }
  }

  private static boolean isLongNumber(String word) {
    return word.length() >= SHORTEST_PART && Character.isDigit(word.charAt(1));
  }

  private String spell(Shown value) {
    if (value instanceof Secret secret) {
      return !secret.listed()
          ? ""
          : HARMLESS.contains(secret.value()) ? write(secret.value()) : MASK;
    }
    if (!secrets.isEmpty() && secrets.contains(value)) {
      return MASK;
    }
    if (value instanceof Text text) {
      return literal(text);
    }
    StringBuilder out = new StringBuilder();
    ((Parts) value).parts().forEach(part -> out.append(write(part)));
    return out.toString();
  }

  /** It masks before it cuts, so that no secret's beginning is left at the cut. */
  private String literal(Text text) {
    String start = text.start();
    int end = Math.min(start.length(), LONGEST);
    BitSet hidden = new BitSet();
    credentials.getOrDefault(start, List.of()).forEach(at -> hidden.set(at.start(), at.end()));
    for (int at = 0; !parts.isEmpty() && at < end && at + SHORTEST_PART <= start.length(); at++) {
      for (String secret : parts.getOrDefault(start.substring(at, at + SHORTEST_PART), Set.of())) {
        int length = Math.min(secret.length(), start.length() - at);
        if (start.regionMatches(at, secret, 0, length)) {
          hidden.set(at, at + length);
        }
      }
    }
    StringBuilder out = new StringBuilder();
    for (int at = 0; at < end; at = hidden.get(at) ? hidden.nextClearBit(at) : at + 1) {
      if (hidden.get(at)) {
        out.append(MASK);
      } else {
        out.append(start.charAt(at));
      }
    }
    String quoted = Literals.quoted(out.toString(), '"');
    return end == text.length() ? quoted : quoted + "... (" + text.length() + " characters)";
  }
}
