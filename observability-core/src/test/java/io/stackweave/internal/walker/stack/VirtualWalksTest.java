package io.stackweave.internal.walker.stack;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class VirtualWalksTest {
  private static final StackTraceElement YIELD = frame("jdk.internal.vm.Continuation", "yield0");
  private static final StackTraceElement WORK = frame("app.Worker", "work");
  private static final StackTraceElement ENTER = frame("jdk.internal.vm.Continuation", "enter");

  @Test
  void theFramesThatARunningThreadLeftFrozenAreNoWholeStack() {
    assertThat(VirtualWalks.startsAtYield(walk(YIELD, WORK, ENTER))).isTrue();
    assertThat(VirtualWalks.startsAtYield(walk(WORK, ENTER))).isFalse();
  }

  private static Walk walk(StackTraceElement... frames) {
    return VirtualWalks.of(frames);
  }

  private static StackTraceElement frame(String type, String method) {
    return new StackTraceElement(type, method, null, 1);
  }
}
