package io.stackweave.internal.diagnosis.finding;

import io.stackweave.Event;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import java.util.List;
import java.util.Set;

/** Looks for one kind of trouble. It knows only the evidence, so it is tested with no JVM. */
public interface Rule {
  /** After the first look: the captures that would test what it suspects. */
  default Set<Event> wants(Evidence evidence) {
    return Set.of();
  }

  /** Nothing, if the trouble is absent or the evidence cannot show it. */
  List<Finding> find(Evidence evidence);
}
