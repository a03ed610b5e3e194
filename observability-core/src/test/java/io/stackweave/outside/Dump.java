package io.stackweave.outside;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.properties.Waits;
import io.stackweave.internal.output.Outputs;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;

/** A dump or profile of a {@link Subject}, and what must hold of it. */
public record Dump(Recording recording) {
  public String text() {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try {
      Outputs.write(recording, "text", out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toString(StandardCharsets.UTF_8);
  }

  public Stream<Sample> samples(String thread) {
    return recording.samples().stream().filter(sample -> thread(sample).name().equals(thread));
  }

  public Location thread(Sample sample) {
    return recording.definitions().locations().get(sample.location());
  }

  public List<Frame> stack(Sample sample) {
    return recording.definitions().stack(sample.context());
  }

  public List<String> names(Sample sample) {
    return stack(sample).stream().map(Frame::name).toList();
  }

  public boolean isIn(String thread, String frame) {
    return samples(thread).anyMatch(sample -> names(sample).contains(frame));
  }

  /** Every one of the program's threads sleeps where it stays. */
  boolean isSettled() {
    return Stream.of("Subject.sleep", "Subject.rest", "Subject.lockMutex", "ServerSocket.accept")
            .allMatch(frame -> countAsleepIn(frame) == 1)
        && countAsleepIn("Thread.sleep") == 1
        && countAsleepIn("ReentrantLock.lock") == 1
        && countAsleepIn("Subject.waitOn") == 4;
  }

  /** Java, JNI, Java and JNI again, whole and in order, in each sample of the thread. */
  public void assertChain(String thread, String leaf) {
    assertThat(samples(thread).map(this::names))
        .isNotEmpty()
        .allSatisfy(
            names ->
                assertThat(names)
                    .noneMatch(name -> name.startsWith("[gap"))
                    .containsSequence(
                        "subject_" + leaf,
                        "Java_Subject_" + leaf,
                        "Subject." + leaf,
                        "Subject$Middle.run",
                        "call_stub")
                    .containsSequence(
                        "subject_call",
                        "Java_Subject_callBack",
                        "Subject.callBack",
                        "Subject.outer")
                    .containsSubsequence(
                        "Subject$Middle.run", "subject_call", "java.lang.Thread.run"));
  }

  /** The states, locks and owners that Subject.java sets up. */
  public void assertWaits() {
    assertWait("wants-monitor", ThreadState.BLOCKED, Waits.Kind.MONITOR, "Subject$Ledger");
    assertWait("wants-lock", ThreadState.WAITING, Waits.Kind.SYNCHRONIZER, "$NonfairSync");
    assertWait("wants-mutex", ThreadState.RUNNABLE, Waits.Kind.PTHREAD_MUTEX, "");
    assertWait("waiter", ThreadState.WAITING, Waits.Kind.OBJECT, "Subject$Ledger");
    assertThat(only("sleeper").state()).isEqualTo(ThreadState.TIMED_WAITING);
    assertThat(thread(only("main")).daemon()).isFalse();
    assertThat(thread(only("holder")).daemon()).isTrue();
    assertThat(text())
        .contains("# DEADLOCK of 2 threads", "# \"holder\" holds up 3 threads")
        .containsPattern("\"left\" waits for monitor java.lang.Object@\\w+, held by \"right\"");
  }

  public Sample only(String thread) {
    List<Sample> samples = samples(thread).toList();
    assertThat(samples).as(this::text).hasSize(1);
    return samples.get(0);
  }

  private void assertWait(String name, ThreadState state, Waits.Kind kind, String className) {
    Waits waits = Waits.of(thread(only(name)));
    assertThat(only(name).state()).as(name).isEqualTo(state);
    assertThat(waits.awaited()).as(this::text).isNotNull();
    assertThat(waits.awaited().kind()).as(name).isEqualTo(kind);
    assertThat(waits.awaited().className()).as(name).endsWith(className);
    assertThat(waits.owner() == null ? "" : waits.owner().name())
        .as(name)
        .isEqualTo(kind == Waits.Kind.OBJECT ? "" : "holder");
  }

  private long countAsleepIn(String frame) {
    return recording.samples().stream()
        .filter(sample -> !Waits.of(thread(sample)).systemCall().isEmpty())
        .filter(sample -> names(sample).stream().anyMatch(name -> name.endsWith(frame)))
        .count();
  }
}
