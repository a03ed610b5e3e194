package io.stackweave.internal.store;

import io.stackweave.CaptureSummary;
import io.stackweave.Event;
import java.time.Duration;
import java.time.Instant;

/** One line in the list of captures. */
record Summary(
    long id,
    Event event,
    boolean finished,
    Instant start,
    Duration duration,
    Duration interval,
    long count,
    long lost,
    String reason)
    implements CaptureSummary {}
