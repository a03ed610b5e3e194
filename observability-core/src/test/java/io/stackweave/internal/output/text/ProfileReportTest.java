package io.stackweave.internal.output.text;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.output.Examples;
import io.stackweave.internal.output.ProfileBuilder;
import io.stackweave.internal.output.RecordedCapture;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ProfileReportTest {
  @Test
  void itRanksLibrariesFunctionsPathsThreadsAndSpans() {
    assertThat(text(Examples.profile(), ""))
        .isEqualTo(
            """
            CPU profile: 200 ms of CPU time, 20 samples of 10 ms, ran 1 s, 2 threads
            # 2023-11-14T22:13:20Z, pid 42 on box, VM 17
            # Reason: load test
            # Lost: 2 samples
            # Not covered by samples: 50 ms of the process's 250 ms of CPU time
            # [gap: cut] in 1 sample
            # A note.

            By calling line
               100 ms   50.0%  app.Main.run (App.java:3) -> app.Zip.pack
                50 ms   25.0%  app.Sum.add (App.java:8)
                40 ms   20.0%  app.Sum.add (App.java:9)
                10 ms    5.0%  (stacks with no line of the application)

            By library
               100 ms   50.0%  libz.so.1
                90 ms   45.0%  Java: app
                10 ms    5.0%  unknown

            Hottest functions
                 self            total  function <- nearest Java caller
               100 ms   50.0%    50.0%  deflate <- app.Zip.pack
                90 ms   45.0%    45.0%  app.Sum.add <- app.Main.run
                10 ms    5.0%     5.0%  call_stub

            Hottest paths
               100 ms   50.0%  libz.so.1 <- Zip.pack <- Main.run
                90 ms   45.0%  Sum.add <- Main.run
                10 ms    5.0%  call_stub

            Hottest threads
               190 ms   95.0%  "main" tid=43
                10 ms    5.0%  "zip 😀\\u0000" tid=44

            Hottest virtual threads
                40 ms   20.0%  #77

            Hottest spans
               100 ms   50.0%  trace=8af7651916cd43dd0048eb211c80319c span=ffffffffffffffff

            Call tree in short, down to 2% (the option tree shows more)
               190 ms   95.0%  + app.Main.run
               100 ms   50.0%    + app.Zip.pack
                                 | deflate
                90 ms   45.0%    + app.Sum.add
                10 ms    5.0%  + [gap: cut]
                                 call_stub
            """);
  }

  @Test
  void anUnnamedFunctionIsShownWithItsNearestNamedCallerAndItsJavaCaller() {
    List<Frame> stack =
        new ArrayList<>(Examples.inJavaThread("org.rocksdb.RocksDB.get", "app.Orders.load"));
    Stream.of("rocksdb::DBImpl::Get", "librocksdb.so+0x1200", "librocksdb.so+0xa94300")
        .forEach(function -> stack.add(0, Examples.in("librocksdb.so", function)));
    Recording recording =
        new ProfileBuilder(Event.CPU, 1000).add("main", 1, 5, ThreadState.RUNNABLE, stack).build();

    assertThat(text(recording, "tree"))
        .contains("librocksdb.so+0xa94300 in rocksdb::DBImpl::Get <- org.rocksdb.RocksDB.get\n")
        .contains("librocksdb.so <- RocksDB.get <- Orders.load\n")
        .doesNotContain("clone3", "call_stub");
  }

  @Test
  void timeAllOverTheJdkIsOnePathFromTheCallThatCausedIt() {
    ProfileBuilder profile =
        new ProfileBuilder(Event.CPU, 1000).add("main", 0, 10, "app.Web.other");
    for (int leaf = 0; leaf < 90; leaf++) {
      profile.add(
          "main",
          leaf,
          1,
          "java.util.regex.Pattern.m" + leaf,
          "java.util.regex.Pattern.compile",
          "java.lang.String.matches",
          "app.Web.check");
    }

    assertThat(text(profile.build(), ""))
        .contains("Hottest paths\n   900 ms   90.0%  String.matches <- Web.check\n");
  }

  @Test
  void recursionCountsOnceAndADeepStackIsShortened() {
    List<Frame> stack = Collections.nCopies(5000, Examples.java("app.Deep.down"));
    Recording deep =
        new ProfileBuilder(Event.WALL, 1000).add("main", 1, 3, ThreadState.RUNNABLE, stack).build();

    assertThat(text(deep, "tree"))
        .contains("30 ms  100.0%   100.0%  app.Deep.down\n", "... 4,936 more frames");
  }

  @Test
  void theApplicationLeadsAndIsNeverFoldedAwayAmongALibrarysFrames() {
    List<String> stack = new ArrayList<>();
    IntStream.range(0, 60).forEach(depth -> stack.add("lib.Script.step" + depth));
    IntStream.range(0, 12).forEach(depth -> stack.add("app.Rules.eval" + depth));
    IntStream.range(0, 60).forEach(depth -> stack.add("lib.Server.step" + depth));
    Recording recording =
        new ProfileBuilder(Event.CPU, 1000).add("main", 1, 5, stack.toArray(String[]::new)).build();

    for (String options : List.of("", "tree")) {
      String report = text(recording, options);
      assertThat(report)
          .contains("line\n    50 ms  100.0%  app.Rules.eval0 (App.java:7) -> lib.Script.step59\n")
          .contains("Script.step59 <- Rules.eval0 <- .eval1");
      assertThat(report.substring(report.indexOf("Call tree")).lines())
          .filteredOn(line -> line.contains("app.Rules.eval"))
          .hasSize(12);
    }
  }

  @Test
  void aFocusShowsAFunctionsCallersAndWhatItCalls() {
    Recording recording =
        new ProfileBuilder(Event.CPU, 1000)
            .add("main", 1, 6, "app.Json.scan", "app.Json.parse", "app.Web.get")
            .add("main", 2, 2, "app.Json.parse", "app.Json.parse", "app.Batch.run")
            .add("main", 3, 12, "app.Other.parsed", "app.Web.get")
            .build();

    assertThat(text(recording, "focus=json.parse"))
        .contains("# Only stacks with \"json.parse\" are shown: 40.0% of 200 ms.")
        .contains(
            """
            Callers of json.parse
                60 ms   75.0%  app.Web.get (App.java:7)
                20 ms   25.0%  app.Batch.run (App.java:7)
            """)
        .endsWith(
            """
                80 ms  100.0%  + app.Json.parse
                60 ms   75.0%    + app.Json.scan
                20 ms   25.0%    + app.Json.parse
            """);
  }

  @Test
  void theAnswerFitsAScreenHoweverVariedTheProfile() {
    for (int seed = 0; seed < 5; seed++) {
      List<String> lines = text(ProfileBuilder.randomWall(seed), "").lines().toList();
      assertThat(lines.indexOf("Hottest threads")).isBetween(10, 36);
      assertThat(lines).hasSizeLessThan(80);
    }
  }

  private static String text(Recording recording, String options) {
    return new RecordedCapture(recording).render("text " + options);
  }
}
