package io.stackweave.agent.internal.cli;

import io.stackweave.CaptureOptions;
import io.stackweave.agent.internal.input.Inputs;
import io.stackweave.agent.internal.input.file.Input;
import io.stackweave.agent.internal.input.file.Wanted;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.FormatRequest;
import io.stackweave.internal.output.text.Names;
import io.stackweave.internal.store.history.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What convert and diff both ask: how to read a saved capture, and which part of it. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class InputOptions {
  @Option(
      names = {"-e", "--event"},
      paramLabel = "EVENT",
      description =
          "The event to take from an input that has several, or that a collapsed file counts. The"
              + " default is cpu. With wall, thread dumps become a profile.")
  private String event = "";

  @Option(
      names = {"-t", "--threads"},
      paramLabel = "GLOBS",
      description = "The same as --thread.")
  private String threads = "";

  @Option(
      names = "--root",
      paramLabel = "DIR",
      description = "For an hs_err log from another machine: a folder with its JDK and libraries.",
      converter = UserPaths.class)
  private @Nullable Path root;

  @Mixin private SliceOptions slice;
  @Mixin private HistoryOptions history;

  /** Reads each, in order. */
  List<Recording> read(Path... inputs) throws IOException {
    history.checkFor(List.of(inputs));
    Wanted wanted = wanted(true);
    List<Recording> recordings = new ArrayList<>();
    for (Path input : inputs) {
      recordings.add(
          Run.isHistory(input)
              ? history.read(input, recordings.size(), wanted.event().orElse(null))
              : Inputs.read(List.of(input), wanted));
    }
    recordings.forEach(InputOptions::tellWhatWasSkipped);
    return recordings;
  }

  /** Reads one capture, or thread dumps from several files. */
  Recording readTogether(List<Path> inputs, boolean times) throws IOException {
    if (inputs.size() == 1 && Run.isHistory(inputs.get(0))) {
      return read(inputs.get(0)).get(0);
    }
    history.checkFor(inputs);
    Recording recording = Inputs.read(inputs, wanted(times));
    tellWhatWasSkipped(recording);
    return recording;
  }

  private Wanted wanted(boolean times) {
    if (root != null && !Files.isDirectory(root)) {
      throw new IllegalArgumentException("--root is " + root + ", which is no folder");
    }
    return new Wanted(
        event.isBlank() ? Optional.empty() : Optional.of(CaptureOptions.event(event)),
        Optional.ofNullable(root),
        times);
  }

  /** Some formats have no place for a note. */
  private static void tellWhatWasSkipped(Recording recording) {
    for (String note : recording.header().notes()) {
      if (note.startsWith(Input.SKIPPED)) {
        System.err.println(Names.oneLine(note));
      }
    }
  }

  /** As options to follow a format's name. */
  String options() {
    return slice.options() + FormatRequest.option("thread", threads);
  }
}
