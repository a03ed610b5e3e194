package io.stackweave.spring.internal;

import io.micrometer.core.instrument.Tag;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.stackweave.jmx.TimerEvents;
import java.util.ArrayList;
import java.util.List;

/** Times each observation for the triggers, as Micrometer does for the timer of the same name. */
public final class ObservedEvents implements ObservationHandler<Observation.Context> {
  private final TimerEvents events;

  private record Start(long nanos) {}

  public ObservedEvents(TimerEvents events) {
    this.events = events;
  }

  @Override
  public boolean supportsContext(Observation.Context context) {
    return events.wanted();
  }

  @Override
  public void onStart(Observation.Context context) {
    context.put(Start.class, new Start(System.nanoTime()));
  }

  @Override
  public void onStop(Observation.Context context) {
    Start start = context.get(Start.class);
    String name = context.getName();
    if (start != null && name != null) {
      events.ended(name, System.nanoTime() - start.nanos(), () -> tagsOf(context));
    }
  }

  private static List<Tag> tagsOf(Observation.Context context) {
    Throwable error = context.getError();
    List<Tag> tags = new ArrayList<>();
    tags.add(Tag.of("error", error == null ? "none" : error.getClass().getSimpleName()));
    context
        .getLowCardinalityKeyValues()
        .forEach(one -> tags.add(Tag.of(one.getKey(), one.getValue())));
    return tags;
  }
}
