package io.stackweave.internal.output.text;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.Strictness;
import io.stackweave.Capture;
import io.stackweave.Event;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.output.Examples;
import io.stackweave.internal.output.RecordedCapture;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TextFormatsTest {
  private final Capture profile = new RecordedCapture(Examples.profile());
  private final Capture odd = new RecordedCapture(Examples.named(Event.WALL, Examples.ODD_NAMES));

  @Test
  void collapsedMergesLinesAndTiers() {
    assertThat(profile.render("collapsed"))
        .isEqualTo(
            """
            app.Main.run;app.Zip.pack;deflate 10
            app.Main.run;app.Sum.add 9
            [gap: cut];call_stub 1
            """);
    assertThat(profile.render("collapsed threads"))
        .startsWith("[main tid=43];app.Main.run;app.Zip.pack;deflate 10\n");
  }

  @Test
  void collapsedAgreesWithAPlainSumOfRandomSamples() {
    for (int seed = 0; seed < 10; seed++) {
      Recording recording = Examples.random(seed, 200, 1000);
      Map<String, Long> sums = new HashMap<>();
      for (Sample sample : recording.samples()) {
        // A lock profile shows its holders only when they are asked for.
        if (recording.header().event() == Event.LOCK && sample.state() == ThreadState.HOLDING) {
          continue;
        }
        List<String> names = new ArrayList<>();
        recording.definitions().stack(sample.context()).forEach(f -> names.add(0, f.name()));
        names.add(0, "[thread-" + sample.location() + " tid=" + (sample.location() - 1) + "]");
        sums.merge(String.join(";", names), sample.weight(), Long::sum);
      }

      assertThat(new RecordedCapture(recording).render("collapsed threads").lines())
          .containsExactlyInAnyOrderElementsOf(
              sums.entrySet().stream().map(sum -> sum.getKey() + " " + sum.getValue()).toList());
    }
  }

  @Test
  void noNameAddsALineOrAFrameToCollapsed() {
    assertThat(odd.render("collapsed threads").split("\\R"))
        .hasSameSizeAs(Examples.ODD_NAMES)
        .allMatch(line -> line.matches("\\[[^;]*];app\\.Main\\.run;[^;]* 1"))
        .anyMatch(line -> line.endsWith(";a\\u003bb 7 1"))
        .anyMatch(line -> line.endsWith(";lone\\ud83d and \\ude00 1"));
  }

  @Test
  void jsonHasTheHeaderAndLeafFirstFrames() {
    var json = parse(profile.render("json")).getAsJsonObject();
    JsonArray stacks = json.remove("stacks").getAsJsonArray();

    assertThat(json)
        .isEqualTo(
            parse(
                """
                {"version": 1, "event": "cpu", "unit": "intervals", "id": 3, "start": "2023-11-14T22:13:20Z",
                 "durationNanos": 1000000000, "intervalNanos": 10000000, "count": 20, "lost": 2,
                 "gaps": {"[gap: cut]": 1}, "processCpuNanos": 250000000,
                 "uncoveredCpuNanos": 50000000, "reason": "load test", "notes": ["A note."],
                 "host": "box", "pid": 42, "vm": "VM 17"}
                """));
    assertThat(stacks.get(0))
        .isEqualTo(
            parse(
                """
                {"thread": {"name": "main", "tid": 43, "state": "RUNNABLE", "javaId": 1043,
                            "daemon": true, "priority": 5},
                 "count": 10, "traceId": "8af7651916cd43dd0048eb211c80319c",
                 "spanId": "ffffffffffffffff",
                 "frames": [
                   {"name": "deflate", "kind": "native", "file": "/src/deflate.c", "line": 41,
                    "module": "libz.so.1", "address": "0x7f0000003123"},
                   {"name": "app.Zip.pack", "kind": "compiled", "file": "App.java", "tier": 4,
                    "nativeMethod": true, "canonicalName": "app.Zip.pack()V"},
                   {"name": "app.Main.run", "kind": "interpreted", "file": "App.java", "line": 3,
                    "bci": 6, "canonicalName": "app.Main.run()V"}]}
                """));
    assertThat(stacks)
        .map(stack -> stack.getAsJsonObject().get("count").getAsInt())
        .containsExactly(10, 5, 4, 1);
    assertThat(stacks.get(2).toString()).contains("\"virtualThreadId\":77", "\"inlined\":true");
  }

  @Test
  void jsonGivesAStrictParserEveryName() {
    JsonArray stacks = parse(odd.render("json")).getAsJsonObject().getAsJsonArray("stacks");

    assertThat(stacks)
        .map(stack -> stack.getAsJsonObject().getAsJsonObject("thread").get("name").getAsString())
        .isEqualTo(
            Examples.ODD_NAMES.stream()
                .map(name -> name.startsWith("lone") ? "lone\ufffd and \ufffd" : name)
                .toList());
  }

  @Test
  void cpuTimeThatNoSampleCoversIsALineOfCollapsedOnceItIsMoreThanChance() {
    Recording whole = Examples.profile();
    Capture few = new RecordedCapture(whole.keeping(sample -> sample.weight() < 5));

    assertThat(few.render("collapsed")).endsWith("\n[gap: CPU time that no sample covers] 15\n");
    assertThat(few.render("collapsed thread=*")).doesNotContain("covers");
    for (String format : List.of("text", "html", "speedscope")) {
      assertThat(few.render(format)).contains("Not covered by samples: 150 ms");
    }
  }

  @Test
  void speedscopeHasAProfileForEachThreadWithRootFirstStacks() {
    var json = parse(profile.render("speedscope")).getAsJsonObject();

    assertThat(json.get("$schema").getAsString())
        .isEqualTo("https://www.speedscope.app/file-format-schema.json");
    assertThat(json.getAsJsonObject("shared").getAsJsonArray("frames"))
        .map(frame -> frame.getAsJsonObject().get("name").getAsString())
        .containsExactly(
            "app.Main.run", "app.Zip.pack", "deflate", "app.Sum.add", "[gap: cut]", "call_stub");
    assertThat(json.getAsJsonArray("profiles"))
        .hasSize(2)
        .first()
        .isEqualTo(
            parse(
                """
                {"type": "sampled", "name": "main tid=43", "unit": "nanoseconds", "startValue": 0,
                 "endValue": 190000000, "samples": [[0, 1, 2], [0, 3], [0, 3], [0, 3]],
                 "weights": [100000000, 40000000, 30000000, 20000000]}
                """));
    assertThat(parse(odd.render("speedscope")).getAsJsonObject().getAsJsonArray("profiles"))
        .hasSameSizeAs(Examples.ODD_NAMES);
  }

  private static JsonElement parse(String json) {
    return new GsonBuilder()
        .setStrictness(Strictness.STRICT)
        .create()
        .fromJson(json, JsonElement.class);
  }
}
