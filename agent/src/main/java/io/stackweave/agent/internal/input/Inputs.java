package io.stackweave.agent.internal.input;

import io.stackweave.Event;
import io.stackweave.agent.internal.input.collapsed.CollapsedInput;
import io.stackweave.agent.internal.input.crash.CrashLogInput;
import io.stackweave.agent.internal.input.dump.DumpSeries;
import io.stackweave.agent.internal.input.dump.JsonDumpInput;
import io.stackweave.agent.internal.input.dump.TextDumpInput;
import io.stackweave.agent.internal.input.file.Input;
import io.stackweave.agent.internal.input.file.InputKind;
import io.stackweave.agent.internal.input.file.Wanted;
import io.stackweave.agent.internal.input.jfr.JfrInput;
import io.stackweave.agent.internal.input.json.JsonInput;
import io.stackweave.agent.internal.input.otf2.Otf2Input;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.ThreadState;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.zip.ZipException;

/** Reads a capture from whatever kind of file or folder holds it. */
public final class Inputs {
  public static final String HELP =
      "A saved capture: OTF2 (its anchor file, folder or zip), JFR, JSON or collapsed stacks. Or"
          + " thread dumps, a heap dump, an hs_err log or a continuous.history-dir folder. It may"
          + " be gzipped.";

  /** The first that recognises an input reads it. A new kind is one more line here. */
  private static final List<InputKind> KINDS =
      List.of(
          new Otf2Input(),
          new JfrInput(),
          new HprofInput(),
          new ForeignInput(),
          new JsonDumpInput(),
          new JsonInput(),
          new CrashLogInput(),
          new CollapsedInput(),
          new TextDumpInput());

  private Inputs() {}

  /** If an event is given, the capture must be of it. */
  public static Recording read(Path path, Optional<Event> event) throws IOException {
    return read(List.of(path), new Wanted(event, Optional.empty()));
  }

  /** Several files must all be thread dumps, of one JVM. */
  public static Recording read(List<Path> paths, Wanted wanted) throws IOException {
    List<Recording> all = new ArrayList<>();
    for (Path path : paths) {
      List<Recording> found = readAll(path, wanted);
      Event event = found.get(0).header().event();
      Event asked = wanted.event().orElse(event);
      if (paths.size() > 1 && event != Event.SNAPSHOT) {
        throw new IllegalArgumentException(
            "Only thread dumps can be read together, and "
                + path
                + " is a profile; give one input, or join JFR or collapsed files with cat");
      }
      if (asked != event && !(event == Event.SNAPSHOT && asked == Event.WALL)) {
        throw new IllegalArgumentException(
            path + " is a capture of " + event + ", not of " + asked);
      }
      all.addAll(found);
    }
    if (all.get(0).header().event() == Event.SNAPSHOT
        && wanted.event().equals(Optional.of(Event.WALL))) {
      return new DumpSeries(all).asProfile();
    }
    return all.size() == 1 ? all.get(0) : new DumpSeries(all).unmoved();
  }

  /** What a file has of a JVM's CPU and waits, or else whatever it has. */
  public static List<Recording> readEvery(Path path, Optional<Path> root) throws IOException {
    List<Recording> all = new ArrayList<>(readAll(path, new Wanted(Optional.empty(), root)));
    if (all.get(0).header().event() == Event.SNAPSHOT) {
      if (all.size() > 1) {
        all.add(new DumpSeries(all).asProfile());
      }
      return all;
    }
    for (Event other : List.of(Event.WALL, Event.LOCK, Event.ALLOC)) {
      if (other != all.get(0).header().event() && isJfr(path)) {
        try {
          all.addAll(readAll(path, new Wanted(Optional.of(other), root)));
        } catch (IllegalArgumentException | IOException notRecorded) {
          // The diagnosis says what its captures do not tell.
        }
      }
    }
    // The JDK's recorder samples no thread that waits in Java, so its wall time would clear them.
    all.subList(1, all.size())
        .removeIf(
            one ->
                one.header().event() == Event.WALL
                    && one.samples().stream()
                        .allMatch(sample -> sample.state() == ThreadState.RUNNABLE));
    return all;
  }

  public static boolean isCore(Path path) throws IOException {
    return is(path, ForeignInput::isCore);
  }

  private static boolean isJfr(Path path) throws IOException {
    return is(path, new JfrInput()::recognises);
  }

  private interface Check {
    boolean holdsFor(Input input) throws IOException;
  }

  private static boolean is(Path path, Check check) throws IOException {
    try (Input input = new Input(path)) {
      input.open();
      return check.holdsFor(input);
    } catch (ZipException | EOFException damaged) {
      return false;
    }
  }

  /** Whether a file is a thread dump that was taken from a JVM, and so cannot be made again. */
  public static boolean isOriginalDump(Path path) throws IOException {
    return is(path, TextDumpInput::isOriginal);
  }

  /** Gives a recording whose file did not tell its event that of another. */
  public static Recording withEventOf(Recording other, Recording recording) {
    return CollapsedInput.isAssumed(recording) && !CollapsedInput.isAssumed(other)
        ? CollapsedInput.as(other.header().event(), recording)
        : recording;
  }

  private static List<Recording> readAll(Path path, Wanted wanted) throws IOException {
    Input input = new Input(path);
    try (input) {
      input.open();
      return kindOf(input).read(input, wanted);
    } catch (ZipException | EOFException e) {
      throw input.fault("the gzip file is damaged or cut short; copy it again");
    } catch (IOException e) {
      throw input.underItsOwnName(e);
    }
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
