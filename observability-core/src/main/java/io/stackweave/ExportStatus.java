package io.stackweave;

import java.util.Locale;

/**
 * How the export of one capture stands, in a form that a program can test.
 *
 * @param cause why it was refused or, while it is queued, what holds it up
 * @param message the same for people, with the likely cure
 */
public record ExportStatus(long captureId, State state, Cause cause, String message) {
  /** Only {@link #QUEUED} can still change. */
  public enum State {
    /** It waits, or is being sent. */
    QUEUED,
    /** The receiver has accepted all of it. */
    SENT,
    /** It was not queued, or was given up. */
    REFUSED;

    /** The name in lower case. */
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Later releases may add causes. */
  public enum Cause {
    /** Nothing is wrong. */
    NONE,
    /** No endpoint is set. */
    NO_ENDPOINT,
    /** A setting turns export off. */
    DISABLED,
    /** A setting has a bad value. */
    BAD_SETTING,
    /** The capture is empty. */
    NO_SAMPLES,
    /** The receiver does not answer, or asks to be tried later. */
    UNAVAILABLE,
    /** The receiver answered that it will not take the profile. */
    REJECTED,
    /** The heap has no room to encode the profile. */
    LOW_MEMORY,
    /** Newer profiles pushed it out of the queue. */
    QUEUE_FULL,
    /** The exporter was closed first. */
    CLOSED,
    /** The exporter itself failed. */
    FAULT;

    /** The name in lower case, with hyphens, such as {@code no-endpoint}. */
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }
}
