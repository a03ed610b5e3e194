package io.stackweave.internal.output.otf2;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;
import static io.stackweave.otf2.AttributeValue.STRING;
import static io.stackweave.otf2.AttributeValue.UINT32;
import static io.stackweave.otf2.AttributeValue.UINT64;

import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.SpanLink;
import java.io.IOException;

/** Writes each sample as a CallingContextSample, with attributes for all else that it holds. */
final class SampleEvents implements EventWriter {
  private static final int GENERATOR = 0;

  private final Recording recording;
  private final Timeline timeline;
  private final Fields payload = new Fields();
  private final Fields records = new Fields();

  SampleEvents(Recording recording, Timeline timeline) {
    this.recording = recording;
    this.timeline = timeline;
  }

  @Override
  public void write(int location, ChunkWriter out) throws IOException {
    int previous = NO_CONTEXT;
    for (int index : timeline.indexes(location)) {
      Sample sample = recording.samples().get(index);
      records.clear().record(Otf2.ATTRIBUTE_LIST, attributes(index, sample));
      payload.clear().c32(sample.context());
      payload.c32(unwindDistance(previous, sample.context())).c32(GENERATOR);
      out.event(timeline.ticks(sample), records.record(Otf2.CALLING_CONTEXT_SAMPLE, payload));
      previous = sample.context();
    }
  }

  private Fields attributes(int index, Sample sample) {
    SpanLink span = sample.span();
    boolean heavy = sample.weight() != 1;
    boolean virtual = sample.virtualThreadId() != 0;
    payload.clear().c32(2 + (heavy ? 1 : 0) + (span == null ? 0 : 3) + (virtual ? 1 : 0));
    payload.c32(Schema.INDEX).value(UINT32, index);
    payload.c32(Schema.STATE).value(STRING, Schema.STATE_STRINGS.indexOf(sample.state()));
    if (heavy) {
      payload.c32(Schema.WEIGHT).value(UINT64, sample.weight());
    }
    if (span != null) {
      payload.c32(Schema.TRACE_HIGH).value(UINT64, span.traceHigh());
      payload.c32(Schema.TRACE_LOW).value(UINT64, span.traceLow());
      payload.c32(Schema.SPAN).value(UINT64, span.span());
    }
    if (virtual) {
      payload.c32(Schema.VIRTUAL_THREAD).value(UINT64, sample.virtualThreadId());
    }
    return payload;
  }

  /** One more than the frames that are new. A parent's id is lower, so the higher side climbs. */
  private int unwindDistance(int previous, int context) {
    int distance = 1;
    while (context != previous) {
      if (context > previous) {
        context = recording.definitions().parent(context);
        distance++;
      } else {
        previous = recording.definitions().parent(previous);
      }
    }
    return distance;
  }
}
