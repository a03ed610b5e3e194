package io.stackweave.internal.output.html;

import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.output.text.Names;
import java.util.stream.IntStream;

/** Puts each stack under a frame for its thread. That gives every thread a call tree of its own. */
final class ThreadRoots {
  /** What a context costs until its page is written, with the slack of growing arrays. */
  private static final int CONTEXT_BYTES = 128;

  private ThreadRoots() {}

  static Recording add(Recording recording) {
    long maxContexts = Runtime.getRuntime().maxMemory() / 4 / CONTEXT_BYTES;
    Definitions shared = recording.definitions();
    Definitions.Builder split = new Definitions.Builder();
    shared.frames().forEach(split::frame);
    shared.locations().forEach(split::location);
    int[] roots =
        shared.locations().stream()
            .mapToInt(thread -> split.frame(Frame.stub(Names.threadFrame(thread))))
            .toArray();
    Samples samples = new Samples();
    for (Sample sample : recording.samples()) {
      int[] stack = IntStream.iterate(sample.context(), at -> at >= 0, shared::parent).toArray();
      int context = split.context(Definitions.NO_CONTEXT, roots[sample.location()]);
      for (int i = stack.length - 1; i >= 0; i--) {
        context = split.context(context, shared.frameId(stack[i]));
      }
      if (context > maxContexts) {
        throw new IllegalStateException(
            "A call tree for each thread is too much to hold in this JVM's heap; leave out the"
                + " option threads, or save the capture as otf2 and convert it elsewhere");
      }
      samples.append(
          sample.timeNanos(), sample.location(), context, sample.weight(), sample.state());
    }
    return new Recording(recording.header(), split.build(), samples);
  }
}
