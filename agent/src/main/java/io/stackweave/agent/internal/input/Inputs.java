package io.stackweave.agent.internal.input;

import io.stackweave.Event;
import io.stackweave.agent.internal.input.collapsed.CollapsedInput;
import io.stackweave.agent.internal.input.file.Input;
import io.stackweave.agent.internal.input.file.InputKind;
import io.stackweave.agent.internal.input.file.Wanted;
import io.stackweave.agent.internal.input.jfr.JfrInput;
import io.stackweave.agent.internal.input.json.JsonInput;
import io.stackweave.agent.internal.input.otf2.Otf2Input;
import io.stackweave.internal.definitions.Recording;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.zip.ZipException;

/** Reads a capture from whatever kind of file or folder holds it. */
public final class Inputs {
  public static final String HELP =
      "A saved capture: OTF2 (its anchor file, folder or zip), JFR, JSON or collapsed stacks."
          + " It may be gzipped. Or a continuous.history-dir folder.";

  /** The first that recognises an input reads it. A new kind is one more line here. */
  private static final List<InputKind> KINDS =
      List.of(
          new Otf2Input(),
          new JfrInput(),
          new ForeignInput(),
          new JsonInput(),
          new CollapsedInput());

  private Inputs() {}

  /** If an event is given, the capture must be of it. */
  public static Recording read(Path path, Optional<Event> event) throws IOException {
    return read(path, new Wanted(event, Optional.empty()));
  }

  public static Recording read(Path path, Wanted wanted) throws IOException {
    Recording recording;
    Input input = new Input(path);
    try (input) {
      input.open();
      recording = kindOf(input).read(input, wanted);
    } catch (ZipException | EOFException e) {
      throw input.fault("the gzip file is damaged or cut short; copy it again");
    } catch (IOException e) {
      throw input.underItsOwnName(e);
    }
    Event event = recording.header().event();
    if (wanted.event().orElse(event) != event) {
      throw new IllegalArgumentException(
          path + " is a capture of " + event + ", not of " + wanted.event().get());
    }
    return recording;
  }

  /** Gives a recording whose file did not tell its event that of another. */
  public static Recording withEventOf(Recording other, Recording recording) {
    return CollapsedInput.isAssumed(recording) && !CollapsedInput.isAssumed(other)
        ? CollapsedInput.as(other.header().event(), recording)
        : recording;
  }

  private static InputKind kindOf(Input input) throws IOException {
    for (InputKind kind : KINDS) {
      if (kind.recognises(input)) {
        return kind;
      }
    }
    throw input.text().isEmpty() ? input.fault("it is empty" + Input.CURE) : input.unknown();
  }
}
