package io.stackweave.internal.tooling;

import io.stackweave.BusyException;
import io.stackweave.Diagnosis;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.internal.diagnosis.EngineSubject;
import io.stackweave.internal.diagnosis.Examination;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.report.RenderedDiagnosis;
import io.stackweave.internal.host.room.Needs;
import io.stackweave.internal.probe.LoaderLock;
import io.stackweave.internal.probe.Probe;
import io.stackweave.internal.resident.Accountant;
import io.stackweave.internal.spi.DiagnosisTaker;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/** Diagnoses the JVM that it runs in. */
public final class Diagnoses implements DiagnosisTaker<Stackweave, Diagnosis> {
  /** A second would find each profile busy, and see nothing. */
  private static final AtomicBoolean RUNNING = new AtomicBoolean();

  @Override
  public Diagnosis take(Stackweave stackweave, Duration duration) {
    Needs.ACCOUNTING.require();
    if (!RUNNING.compareAndSet(false, true)) {
      throw new BusyException("A diagnosis is running; wait for it");
    }
    try {
      Examination examination =
          new Examination(
              new EngineSubject(stackweave),
              () -> Accountant.ofThisProcess(Settings.empty()),
              new Evidence.Builder());
      if (stackweave.available() && LoaderLock.isStuck(Probe.load(Settings.empty()).calls())) {
        examination.keepToTheFirstLook("A thread is stuck loading a native library.");
      }
      return new RenderedDiagnosis(examination.run(duration));
    } catch (IOException e) {
      throw new IllegalStateException(e.getMessage(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("The diagnosis was interrupted", e);
    } finally {
      RUNNING.set(false);
    }
  }
}
