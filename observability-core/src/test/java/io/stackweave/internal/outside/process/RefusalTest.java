package io.stackweave.internal.outside.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RefusalTest {
  @ParameterizedTest
  @CsvSource({
    "1000, 0,     1001, 0,  1, it runs as user 1001,     sudo",
    "1000, 0,     1000, 0,  1, ptrace_scope is 1,        ptrace_scope=0",
    "0,    80000, 1000, 0,  3, Yama forbids it,          command-socket",
    "0,    0,     1000, 0,  0, lacks the capability,     --cap-add SYS_PTRACE",
    "0,    80000, 1000, 77, 1, strace with id 77,        Detach",
    "1000, 0,     1000, 77, 0, strace with id 77,        Detach",
    "0,    80000, 0,    0,  0, seccomp,                  kubectl debug",
  })
  void theCauseAndTheCureAreNamed(
      int user, String capabilities, int owner, int tracer, int yama, String cause, String cure) {
    Status ours = status(user, "CapEff:\t" + capabilities);
    Status theirs = status(owner, "TracerPid:\t" + tracer);

    assertThat(Refusal.explain(42, ours, theirs, yama, "strace"))
        .startsWith("Cannot trace process 42: ")
        .contains(cause, cure);
  }

  private static Status status(int id, String line) {
    String ids = ("\t" + id).repeat(4);
    return new Status(List.of("Uid:" + ids, "Gid:" + ids, line));
  }
}
