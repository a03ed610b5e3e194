package io.stackweave.jmx.internal.triggers;

import io.stackweave.Diagnosis;
import io.stackweave.Stackweave;
import io.stackweave.UnknownCaptureException;
import java.lang.ref.SoftReference;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Takes the diagnoses of the MBean, the actuator and the triggers, and remembers the latest. */
public final class Diagnoser {
  private final Stackweave stackweave;
  private final List<Consumer<Diagnosis>> listeners = new CopyOnWriteArrayList<>();

  /** Its captures are under no cap once the store has dropped them, so the heap comes first. */
  private volatile SoftReference<Diagnosis> latest = new SoftReference<>(null);

  public Diagnoser(Stackweave stackweave) {
    this.stackweave = stackweave;
  }

  public Diagnosis take(Duration duration) {
    Diagnosis diagnosis = Diagnosis.of(stackweave, duration);
    latest = new SoftReference<>(diagnosis);
    listeners.forEach(listener -> listener.accept(diagnosis));
    return diagnosis;
  }

  public Diagnosis latest() {
    Diagnosis kept = latest.get();
    if (kept == null) {
      throw new UnknownCaptureException("No diagnosis is kept; take one");
    }
    return kept;
  }

  /** The listener is called on the thread that took it. */
  public void addListener(Consumer<Diagnosis> listener) {
    listeners.add(listener);
  }
}
