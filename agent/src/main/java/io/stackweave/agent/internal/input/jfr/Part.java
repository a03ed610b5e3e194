package io.stackweave.agent.internal.input.jfr;

import io.stackweave.agent.internal.input.jfr.parser.Chunk;
import io.stackweave.agent.internal.input.jfr.parser.Sequence;
import io.stackweave.internal.output.jfr.JfrWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A chunk, with the settings that it was recorded under and the process that it is of. */
final class Part {
  private static final Pattern AMOUNT = Pattern.compile("(\\d{1,18}) ?(ns|us|ms|s)?");
  private static final long SEAMLESS_NANOS = 1_000_000;

  final Chunk chunk;

  /** Whether its recording began in the chunk before. */
  final boolean continues;

  /** The event of the capture, if Stackweave wrote it; otherwise empty. */
  final String ownEvent;

  final long pid;
  final String vm;

  /** Equal for the parts of one process. */
  final Object process;

  /** By the event type's name, a space and the setting's name. */
  private final Map<String, String> settings;

  private Part(Chunk chunk, @Nullable Part before) {
    this.chunk = chunk;
    Part previous =
        before != null && Math.abs(chunk.startNanos() - before.chunk.endNanos()) < SEAMLESS_NANOS
            ? before
            : null;
    continues = previous != null;
    Sequence capture = chunk.events(JfrWriter.CAPTURE);
    ownEvent = capture.next() ? capture.text("event") : "";
    // async-profiler tells these only in a recording's first chunk.
    Map<String, String> told = settingsOf(chunk);
    settings =
        previous != null && (told.isEmpty() || told.equals(previous.settings))
            ? previous.settings
            : told;
    Sequence jvm = chunk.events("jdk.JVMInformation");
    if (jvm.next()) {
      pid = jvm.number("pid");
      vm = jvm.text("jvmName");
      process = List.of(pid, jvm.number("jvmStartTime"));
    } else {
      pid = previous == null ? 0 : previous.pid;
      vm = previous == null ? "" : previous.vm;
      process = previous == null ? new Object() : previous.process;
    }
    chunk.release();
  }

  static List<Part> allOf(List<Chunk> chunks) {
    List<Part> parts = new ArrayList<>();
    for (Chunk chunk : chunks) {
      parts.add(new Part(chunk, parts.isEmpty() ? null : parts.get(parts.size() - 1)));
    }
    return parts;
  }

  boolean has(String type) {
    return chunk.count(type) > 0;
  }

  /** Empty if it is not told. */
  String setting(String type, String name) {
    return settings.getOrDefault(type + " " + name, "");
  }

  /** A setting in nanoseconds or bytes; -1 if it is not told, or is no amount. */
  long amount(String type, String name) {
    Matcher amount = AMOUNT.matcher(setting(type, name));
    if (!amount.matches()) {
      return -1;
    }
    int unit =
        amount.group(2) == null ? 0 : List.of("ns", "us", "ms", "s").indexOf(amount.group(2));
    return (long) (Long.parseLong(amount.group(1)) * Math.pow(1000, unit));
  }

  /** One of the settings that async-profiler has for a whole recording, such as its event. */
  String profilerSetting(String name) {
    return setting("jdk.ActiveRecording", name);
  }

  private static Map<String, String> settingsOf(Chunk chunk) {
    Map<String, String> settings = new HashMap<>();
    for (Sequence setting = chunk.events("jdk.ActiveSetting"); setting.next(); ) {
      settings.put(
          chunk.typeName(setting.number("id")) + " " + setting.text("name"), setting.text("value"));
    }
    return settings;
  }
}
