package io.stackweave.internal.host.room;

/**
 * The host has too little of something. The message gives the figure that is needed, and a cure.
 */
public final class ShortageException extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  public ShortageException(String message) {
    super(message);
  }

  /** As in "A capture needs 12 MB of free heap, and there are 7 MB. Raise -Xmx." */
  ShortageException(String work, long neededBytes, String resource, long freeBytes, String cure) {
    this(
        work
            + " needs "
            + ((neededBytes + Needs.MB - 1) / Needs.MB)
            + " MB of free "
            + resource
            + ", and this JVM has "
            + Math.max(0, freeBytes) / Needs.MB
            + " MB. "
            + cure);
  }
}
