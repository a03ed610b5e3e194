package io.stackweave.outside;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.outside.Outside;
import io.stackweave.internal.outside.OutsideJvm;
import io.stackweave.internal.outside.access.Access;
import io.stackweave.internal.outside.access.ThreadCopy;
import io.stackweave.internal.outside.process.OtherProcess;
import io.stackweave.testing.Jdk;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BiPredicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Deadlocked threads do wake, for too short a time to be caught. So the kernel's word is bent. */
class WakingThreadsTest {
  private static final long WAIT_FOR_A_CORE = TimeUnit.MILLISECONDS.toNanos(30);

  /** HotSpot has one of a monitor's waiters look at it again and again. */
  @ParameterizedTest
  @EnumSource(names = {"JDK17", "JDK21", "JDK25"})
  void aThreadThatIsAwakeStillWaitsForItsMonitor(Jdk jdk) throws Exception {
    try (Subject subject = Subject.start(jdk.home())) {
      subject.settledDump();

      Dump dump = dump(subject, "left,right,sleeper", (question, tid) -> true);

      assertThat(dump.text()).contains("# DEADLOCK of 2 threads");
      assertThat(dump.only("left").state()).isEqualTo(ThreadState.BLOCKED);
      assertThat(dump.only("sleeper").state()).isEqualTo(ThreadState.RUNNABLE);
    }
  }

  /** Stopping a sleeper for its registers wakes it. */
  @Test
  void aThreadThatOurCopyHasWokenIsStillDeadlocked() throws Exception {
    try (Subject subject = Subject.start(Jdk.JDK17.home())) {
      subject.order("cross");
      subject.dumpWhen(dump -> dump.text().contains("#   \"crossed-0\" waits for lock"));
      Set<Integer> copied = new HashSet<>();
      Map<Integer, Long> wokenAt = new HashMap<>();
      BiPredicate<String, Integer> awake =
          (question, tid) -> {
            if (question.equals("copy")) {
              copied.add(tid);
            } else if (copied.contains(tid)) {
              wokenAt.putIfAbsent(tid, System.nanoTime());
            }
            return wokenAt.containsKey(tid)
                && System.nanoTime() - wokenAt.get(tid) < WAIT_FOR_A_CORE;
          };

      assertThat(dump(subject, "crossed-*", awake).text()).contains("# DEADLOCK of 2 threads");
    }
  }

  private static Dump dump(Subject subject, String threads, BiPredicate<String, Integer> awake)
      throws IOException {
    Access real = OtherProcess.open(subject.pid);
    Object bent =
        Proxy.newProxyInstance(
            Access.class.getClassLoader(),
            new Class<?>[] {Access.class},
            (proxy, method, arguments) -> {
              Object answer = method.invoke(real, arguments);
              String question = method.getName();
              Object ifAwake =
                  switch (question) {
                    case "runs" -> true;
                    case "systemCall" -> Optional.empty();
                    case "copy" -> answer == null ? null : withoutCall((ThreadCopy) answer);
                    default -> null;
                  };
              return ifAwake != null && awake.test(question, (int) arguments[0]) ? ifAwake : answer;
            });
    try (Outside outside = new Outside(OutsideJvm.through((Access) bent), Subject.SETTINGS)) {
      return new Dump(outside.dump(threads));
    }
  }

  private static ThreadCopy withoutCall(ThreadCopy copy) {
    return new ThreadCopy(
        copy.registers(), copy.known(), copy.stackStart(), copy.stack(), copy.words(), null);
  }
}
