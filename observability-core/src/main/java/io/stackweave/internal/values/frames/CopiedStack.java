package io.stackweave.internal.values.frames;

import io.stackweave.internal.target.FrozenStack;
import io.stackweave.internal.target.MountedPart;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.walker.stack.Walk;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A walk, with the copy that it was made of. Only {@code standsStill} may be kept.
 *
 * @param record null if there is no copy, as for a thread that did not answer
 * @param frozen a virtual thread's frames in the heap
 * @param standsStill whether the thread has not run since the copy
 */
public record CopiedStack(
    Walk walk,
    @Nullable SampleRecord record,
    @Nullable FrozenStack frozen,
    BooleanSupplier standsStill) {

  /** Of a kernel thread. */
  public static CopiedStack of(Walk walk, @Nullable SampleRecord record, BooleanSupplier still) {
    MountedPart mounted = record == null ? null : record.mounted();
    return new CopiedStack(walk, record, mounted == null ? null : mounted.frozen(), still);
  }
}
