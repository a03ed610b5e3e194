package io.stackweave.internal.walker;

import io.stackweave.internal.arch.UnwindRule;
import io.stackweave.internal.hotspot.code.Nmethod;
import io.stackweave.internal.hotspot.tables.Blob;
import io.stackweave.internal.walker.stack.Place;
import org.jspecify.annotations.Nullable;

/** What is known of one pc in an nmethod or a stub, for one way of arriving there. */
final class CodeSite {
  final Blob blob;
  final @Nullable Nmethod nmethod;

  Place place;

  /** For a stub after a method's body, its place if it proves to run in that method's frame. */
  @Nullable Place inOwnFrame;

  /** Null until running ahead has found a rule, and for a pc that has none. */
  @Nullable UnwindRule rule;

  /** For a call from a compiled method to Java code, that method's frame size; otherwise 0. */
  int callerFrameBytes;

  /** Whether the rule was found by running ahead. */
  boolean doubtful;

  /** Whether frames that return here have been deoptimized, and keep their pc elsewhere. */
  boolean deoptHandler;

  /** How the caller is reached from here. */
  Cursor.Arrival callerArrival = Cursor.Arrival.FROM_JAVA;

  /** It is known to hold for samples with this stamp of code. */
  long stamp;

  CodeSite(Blob blob, @Nullable Nmethod nmethod, Place place) {
    this.blob = blob;
    this.nmethod = nmethod;
    this.place = place;
  }
}
