package io.stackweave.internal.symbols.bytes;

/** A file is damaged, unreadable or beyond a limit. The message is one line for the user. */
public final class BadFileException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public BadFileException(String message) {
    super(message);
  }

  public BadFileException(Exception cause) {
    super(cause.toString(), cause);
  }
}
