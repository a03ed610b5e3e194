package io.stackweave.internal.hotspot.code;

import io.stackweave.internal.hotspot.tables.Blob;
import io.stackweave.internal.target.SampleRecord;

/** A compiled method: where its tables lie, and since when it is known to have been there. */
public final class Nmethod {
  static final int NOT_READ = -1;

  final Blob blob;
  final int compileId;
  final long method;

  /** It has been there since this time at the latest. */
  long since = System.nanoTime();

  long pcs;
  int pcCount;
  long scopes;
  long scopesEnd;
  long metadata;
  long deoptHandler;
  long deoptMethodHandleHandler;
  long stubs;
  int originalPcOffset;
  int tier;
  boolean osr;
  int catchAllScope = NOT_READ;

  Nmethod(Blob blob, int compileId, long method) {
    this.blob = blob;
    this.compileId = compileId;
    this.method = method;
  }

  public Blob blob() {
    return blob;
  }

  public int compileId() {
    return compileId;
  }

  public int tier() {
    return tier;
  }

  public boolean isFirstSeenIn(SampleRecord sample) {
    return since > sample.time();
  }

  /** Whether a frame that returns here has been deoptimized. */
  public boolean isDeoptHandler(long pc) {
    return pc == deoptHandler || pc == deoptMethodHandleHandler;
  }

  /** Where, from its sp, a deoptimized frame keeps the pc that it would have returned to. */
  public int originalPcOffset() {
    return originalPcOffset;
  }

  /**
   * Whether a pc lies before the frame is built. An entry from a running loop builds it elsewhere.
   */
  public boolean isInPrologue(long pc) {
    return !osr && pc < blob.frameComplete();
  }

  /** Whether a pc lies in the short stubs after the body, through which it calls and is unwound. */
  public boolean isInStubs(long pc) {
    return pc >= stubs;
  }
}
