package io.stackweave.jmx;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.binder.jvm.ClassLoaderMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmCompilationMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmHeapPressureMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.stackweave.Stackweave;
import io.stackweave.jmx.internal.triggers.MeterSource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The meters that rules see when the application gives no registry. */
final class JvmMeters implements MeterSource {
  private final Stackweave stackweave;
  private final CaptureExporter exporter;
  private @Nullable Bound bound;

  JvmMeters(Stackweave stackweave, CaptureExporter exporter) {
    this.stackweave = stackweave;
    this.exporter = exporter;
  }

  @Override
  public synchronized MeterRegistry registry() {
    if (bound == null) {
      bound = new Bound(stackweave, exporter);
    }
    return bound.registry;
  }

  @Override
  public synchronized void release() {
    if (bound != null) {
      bound.close();
      bound = null;
    }
  }

  /** A class of its own, so that an agent with no rule loads none of Micrometer. */
  private static final class Bound {
    private final MeterRegistry registry = new SimpleMeterRegistry();
    private final JvmGcMetrics collections = new JvmGcMetrics();
    private final JvmHeapPressureMetrics pressure = new JvmHeapPressureMetrics();

    Bound(Stackweave stackweave, CaptureExporter exporter) {
      List<MeterBinder> binders =
          List.of(
              collections,
              pressure,
              new ClassLoaderMetrics(),
              new JvmCompilationMetrics(),
              new JvmMemoryMetrics(),
              new JvmThreadMetrics(),
              new FileDescriptorMetrics(),
              new ProcessorMetrics(),
              new UptimeMetrics(),
              new StackweaveMetrics(stackweave, exporter));
      binders.forEach(binder -> binder.bindTo(registry));
    }

    void close() {
      collections.close();
      pressure.close();
      registry.close();
    }
  }
}
