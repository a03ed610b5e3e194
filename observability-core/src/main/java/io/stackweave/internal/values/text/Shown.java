package io.stackweave.internal.values.text;

import java.util.List;

/** A value that has been read. It becomes text only once all of a snapshot's secrets are known. */
sealed interface Shown {
  Shown NULL = new Word("null");

  /** A number, a type's name or punctuation, which is written as it is. */
  record Word(String text) implements Shown {}

  /**
   * Text of the application's, which is written as a literal.
   *
   * @param start all of it, or its first few thousand characters
   */
  record Text(String start, int length) implements Shown {
    Text(String whole) {
      this(whole, whole.length());
    }
  }

  /** An object. */
  record Parts(List<Shown> parts) implements Shown {}

  /**
   * A value with a secret's name.
   *
   * @param listed false for a field that is left out, and was read only to be known elsewhere
   */
  record Secret(Shown value, boolean listed) implements Shown {}

  /** Such as {@code Path("/tmp")}. */
  static Shown wrapped(String type, Shown value) {
    return new Parts(List.of(new Word(type + "("), value, new Word(")")));
  }
}
