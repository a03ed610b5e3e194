package io.stackweave.agent.internal.input.dump;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.google.gson.JsonPrimitive;
import io.stackweave.Capture;
import io.stackweave.agent.internal.input.Inputs;
import io.stackweave.internal.output.RecordedCapture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What real dumps have only by bad luck, and what happens to them on their way to us. */
class DumpTextTest {
  private static final String DUMP =
      """
      2026-01-31 12:00:00
      Full thread dump OpenJDK 64-Bit Server VM (25.402-b06 mixed mode):

      "payer" #11 prio=5 os_prio=0 cpu=1,50ms tid=0x01 nid=0x2a waiting for monitor entry [0x02]
         java.lang.Thread.State: BLOCKED (on object monitor)
      \tat app.Till.pay(Till.java:8)
      \t- waiting to lock <0x00000000000000aa> (a app.Till)
      \tat app.Clerk.serve(Clerk.java:20)
      \tat java.lang.Thread.run(Thread.java:750)

      "counter" #12 daemon prio=5 os_prio=0 cpu=7.00ms tid=0x03 nid=0x2b runnable [0x04]
         java.lang.Thread.State: RUNNABLE
      \tat app.Till.count(Till.java:15)
      \t- locked <0x00000000000000aa> (a app.Till)
      \tat java.lang.Thread.run(Thread.java:750)

      JNI global references: 5
      """;

  private static final String EXCEPTION =
      """
      java.io.IOException: Broken pipe
      \tat app.Other.send(Other.java:1)
      \tat java.lang.Thread.run(Thread.java:750)
      """;

  @TempDir Path folder;

  @Test
  void aDumpReadsTheSameWhateverALogAddsToIt() throws IOException {
    String clean = read(DUMP).render("text");
    assertThat(clean).contains("\"counter\" holds up 1 thread", "cpu=1.50ms nid=0x2a");

    Random random = new Random(1);
    for (String saved :
        List.of(
            "12:00:00 INFO served 15\n".repeat(5000) + EXCEPTION + DUMP + EXCEPTION,
            "{\"level\": \"INFO\"}\n".repeat(3) + DUMP,
            eachLine(line -> line + "\n12:00:00 INFO served a;b 15"),
            eachLine(line -> "Jan 31 12:00:00 web java[" + random.nextInt(999) + "]: " + line),
            eachLine(line -> "2026-01-31T12:00:00." + random.nextInt(999) + "Z stdout F " + line),
            eachLine(line -> "{\"log\":" + new JsonPrimitive(line + "\n") + ",\"stream\":\"out\"}"),
            eachLine(line -> "> " + line),
            eachLine(line -> "\u001b[36mweb-1  |\u001b[0m " + line),
            DUMP.replace(' ', '\u00a0').replace("mode):", "mode):\u0000"),
            eachLine(line -> line.strip() + "\r\n"),
            DUMP.replace("\n\n", "\n"),
            DUMP.replace("\tat app.Clerk", EXCEPTION + "\tat app.Clerk"),
            DUMP.replace("\"counter\" #", EXCEPTION + "\"counter\" #"))) {
      assertThat(read(saved).render("text")).isEqualTo(clean);
    }
  }

  @Test
  void framesThatMayBeAnExceptionsBecomeAGap() throws IOException {
    String endless = "java.io.IOException: Broken pipe\n\tat app.Other.send(Other.java:1)\n";

    assertThat(read(DUMP.replace("\tat app.Clerk", endless + "\tat app.Clerk")).render("collapsed"))
        .contains("[gap: mixed with a logged exception];app.Till.pay 1")
        .doesNotContain("Other");
  }

  @Test
  void aDumpThatIsCutShortSaysSo() throws IOException {
    assertThat(read(DUMP.substring(0, DUMP.indexOf("\tat app.Clerk"))).render("text"))
        .contains("[gap: the dump is cut short]", "Left out of dump: the end", "owner unknown");
  }

  @Test
  void anOwnerThatHasEndedIsNotTakenForALivingThreadOfItsName() throws IOException {
    String ended = "held by \"counter\", which has ended";
    String ours =
        read(DUMP).render("text").replaceAll("(?m)^.*(# holds|- locked|holds up).*\n", "");

    assertThat(read(ours.replace("held by \"counter\"", ended)).render("text"))
        .contains(ended)
        .doesNotContain("# holds");
  }

  @Test
  void aThreadThatGaveItsMonitorUpToWaitIsNotItsOwner() throws IOException {
    String waiting =
        DUMP.replace(
            "\tat app.Till.count",
            "\tat java.lang.Object.wait(Native Method)\n"
                + "\t- waiting on <no object reference available>\n\tat app.Till.count");

    assertThat(read(waiting).render("text")).contains("app.Till@aa, owner unknown");
  }

  @Test
  void aMountedVirtualThreadHasItsOwnEntryAndLocks() throws IOException {
    String mounted =
        DUMP.replace(
            "   java.lang.Thread.State: RUNNABLE\n",
            """
               Carrying virtual thread #40
            \tat jdk.internal.vm.Continuation.run(Continuation.java:2)
               Mounted virtual thread #40
            """);

    assertThat(read(mounted).render("text"))
        .contains("#40 holds up 1 thread", "runs on: the carrier \"counter\"");
  }

  @Test
  void jdk27sJsonNamesTheOwnersOfLocksAndACycleWithATimeoutIsNoDeadlock() throws IOException {
    String thread =
        """
        {"tid": %d, "name": "%s", "state": "WAITING", "parkBlocker": {"object": "a.Gate@%1$d", "owner": %d},
         "stack": ["java.base/jdk.internal.misc.Unsafe.park(Native Method)", "app//a.B.c(B.java:1)"]}
        """;
    String json =
        "{\"threadDump\": {\"formatVersion\": 2, \"threadContainers\": [{\"threads\": [%s, %s]}]}}"
            .formatted(thread.formatted(1, "up", 2), thread.formatted(2, "down", 1));

    assertThat(read(json).render("text"))
        .contains("DEADLOCK of 2", "lock a.Gate@1, held by \"down\"", "at a.B.c(B.java:1)");
    assertThat(read(json.replaceFirst("WAITING", "TIMED_WAITING")).render("text"))
        .doesNotContain("DEADLOCK");
  }

  @Test
  void aThreadThatUsesCpuAtOnePlaceIsNotCalledStuck() throws IOException {
    String later = DUMP.replace("12:00:00", "12:00:10").replace("cpu=7.00ms", "cpu=9007.00ms");

    assertThat(read(later + DUMP).render("text"))
        .contains("1 thread not moved in all 2 dumps, over 10 s: \"payer\".", "cpu=9007.00ms")
        .contains("1 thread running, but at the same place in all 2 dumps, over 10 s: \"counter\"");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> read("7:\n" + DUMP + "8:\n" + later))
        .withMessageContaining("several processes, [7, 8]");
  }

  @Test
  void ourOwnTextKeepsWhatJstackLacks() throws IOException {
    String body =
        """
        "reader" #21 prio=5 cpu=3.29ms nid=0x1f4e runnable
           java.lang.Thread.State: RUNNABLE
        \t# waits (deadlock): pthread mutex 0x7b30, held by "reader"
        \t# holds: pthread mutex 0x7b30, wanted by "reader"
        \t# kernel: sleeping in futex, fd 7 /var/log
        \t# span: trace 0123456789abcdef0123456789abcdef, span 0123456789abcdef
        \tnative futex_wait (futex.h:146, libc.so.6) [inlined]
        \tnative libz.so.1+0x40
        \t[gap: no unwind table]
        \tat app.Cache.get(Cache.java:2)
        \t# inlined: the frame above
        \tat app.Cache.read(Cache.java:25)
        \tstub call_stub
        """;
    String text =
        "Full thread dump VM (17):\n# Stackweave snapshot 3 of process 9 on web: 4 threads\n"
            + "# vitals: resident 91.7 MB\n# 1,200 tasks queued in \"mail-*\"\n\n"
            + body
            + "\n"
            + "3 threads: \"a\",\n"
            + "   \"b\", \"c\",\n"
            + "   \"d\"\n"
            + "\t# \"b\" kernel: running\n"
            + "\tat a.B.c(B.java:1)\n"
            + "\n"
            + "900 virtual threads: \"v-1\", \"v-2\" and 898 more\n"
            + "\tat a.B.d(B.java:1)\n";

    Capture capture = read(text);
    assertThat(capture.render("text"))
        .contains(body, "snapshot 3 of process 9 on web", "DEADLOCK of 1", "900 like \"v-*\"")
        .contains("resident 91.7 MB", "1,200 tasks queued")
        .containsOnlyOnce("kernel: running");
    assertThat(capture.render("collapsed")).contains("a.B.d 900\na.B.c 4\n");
  }

  @Test
  void damageGivesADumpOrAMessage() {
    Random random = new Random(1);
    int dumps = 0;
    for (int round = 0; round < 200; round++) {
      StringBuilder text = new StringBuilder(DUMP);
      for (int change = 0; change < 6; change++) {
        int at = random.nextInt(text.length());
        text.replace(at, at + random.nextInt(9), "\"#\n(9999999999".substring(random.nextInt(6)));
      }
      try {
        read(text.toString()).render("text");
        dumps++;
      } catch (IOException refused) {
        assertThat(refused).hasMessageStartingWith("Cannot read ");
      }
    }
    assertThat(dumps).isGreaterThan(100);
  }

  private static String eachLine(UnaryOperator<String> change) {
    return DUMP.lines().map(change).collect(Collectors.joining("\n"));
  }

  private Capture read(String text) throws IOException {
    Path file = Files.writeString(folder.resolve("dump"), text);
    return new RecordedCapture(Inputs.read(file, Optional.empty()));
  }
}
