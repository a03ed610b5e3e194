package io.stackweave.internal.heap.fold;

import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.heap.scratch.Scratch;
import io.stackweave.internal.target.Unreadable;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** What the reading of every kind of heap has in common. */
public final class Heaps {
  private Heaps() {}

  /**
   * Runs an analysis with temporary files, which are gone afterwards. Every failure that is not a
   * fault of ours is an {@link IllegalStateException} with the reason.
   */
  public static Recording analyze(
      BooleanSupplier cancelled, Function<Scratch, Recording> analysis) {
    try (Scratch scratch = new Scratch(cancelled)) {
      scratch.require(0);
      return analysis.apply(scratch);
    } catch (Unreadable e) {
      throw new IllegalStateException("The JVM's tables of its heap are missing or damaged", e);
    } catch (InternalError e) {
      // So Java reports a fault in a mapped file.
      throw new IllegalStateException(
          "A mapped file could not be used: its disk is full, or it was cut short meanwhile", e);
    }
  }
}
