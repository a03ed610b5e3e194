package io.stackweave.internal.sampling;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.threads.TaskFiles;
import org.junit.jupiter.api.Test;

class KnownThreadTest {
  @Test
  void becomingAJavaThreadIsNewsUnderTheKernelsNameToo() {
    KnownThread thread = new KnownThread(0, 1, (int) ProcessHandle.current().pid(), TaskFiles.OWN);
    String kernelName = thread.name();

    assertThat(thread.describe(7, kernelName, false, 5)).isTrue();
    assertThat(thread.describe(7, kernelName, false, 5)).isFalse();
    assertThat(thread.renames()).isZero();
    assertThat(thread.describe(7, "other", false, 5)).isTrue();
  }

  @Test
  void aThreadThatWasSampledAsItStartedHasOneLocationForItsFirstName() {
    KnownThread thread = new KnownThread(0, 1, 42, TaskFiles.OWN);
    SampledThread starting = thread.asSampled();

    thread.sampledAs("first");
    assertThat(thread.asSampled()).isEqualTo(starting);

    thread.sampledAs("second");
    assertThat(thread.asSampled()).isNotEqualTo(starting);
    assertThat(starting.toLocation().name()).isEqualTo("first");
  }
}
