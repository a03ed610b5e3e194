package io.stackweave.internal.tooling;

import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.internal.process.LiveProcess;
import io.stackweave.internal.process.TakenContext;
import io.stackweave.internal.target.ProcessFacts;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.target.Target;
import io.stackweave.walker.ProcessMemory;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** This process as a target. Nothing is sampled until a thread is asked for. */
public final class ThisProcess implements Target {
  private static final long CACHE_BYTES = 1 << 20;

  private final Settings settings;
  private final LiveProcess process;
  private @Nullable Stackweave sampler;

  /** Throws {@link IllegalStateException} if the probe cannot be loaded. */
  public ThisProcess(Settings settings) {
    this.settings = settings;
    process = LiveProcess.open(settings, CACHE_BYTES);
  }

  @Override
  public ProcessMemory memory() {
    return process.memory().process();
  }

  @Override
  public ProcessFacts facts() {
    return process.facts();
  }

  @Override
  public List<Location> threads() {
    return RecordedCapture.recordingOf(sampler().snapshot("")).definitions().locations();
  }

  @Override
  public @Nullable SampleRecord copy(int tid) {
    return TakenContext.recordOf(sampler().threadContext(tid));
  }

  @Override
  public void close() {
    if (sampler != null) {
      sampler.close();
    }
  }

  private Stackweave sampler() {
    if (sampler == null) {
      sampler = Stackweave.open(settings);
    }
    return sampler;
  }
}
