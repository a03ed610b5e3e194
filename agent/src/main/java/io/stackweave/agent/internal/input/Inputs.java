package io.stackweave.agent.internal.input;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Recording;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.Reader;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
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

  /** A pipe, then gzip twice, then UTF-16. */
  private static final int MOST_WRAPPERS = 4;

  private Inputs() {}

  /** If an event is given, the capture must be of it. */
  public static Recording read(Path path, Optional<Event> event) throws IOException {
    String name = path.toString();
    if (!Files.exists(path)) {
      throw new IOException("Cannot read " + name + ": there is no such file");
    }
    if (!Files.isReadable(path)) {
      throw new IOException("Cannot read " + name + ": this user may not read it");
    }
    Recording recording =
        Files.isRegularFile(path) || Files.isDirectory(path)
            ? read(Input.of(path, name), event, 0)
            : readCopy(copy -> copy(Files.newInputStream(path), copy), name, event, 1);
    if (event.isPresent() && event.get() != recording.header().event()) {
      throw new IllegalArgumentException(
          name + " is a capture of " + recording.header().event() + ", not of " + event.get());
    }
    return recording;
  }

  /** Gives a recording whose file did not tell its event that of another. */
  public static Recording withEventOf(Recording other, Recording recording) {
    return isOfKnownEvent(recording) || !isOfKnownEvent(other)
        ? recording
        : new Recording(
            CollapsedInput.header(Optional.of(other.header().event())),
            recording.definitions(),
            recording.samples());
  }

  private static boolean isOfKnownEvent(Recording recording) {
    return !recording.header().notes().contains(CollapsedInput.ASSUMED);
  }

  private static Recording read(Input input, Optional<Event> event, int wrappers)
      throws IOException {
    if (wrappers < MOST_WRAPPERS && input.head().startsWith("\u001f\u008b")) {
      return readCopy(copy -> gunzip(input, copy), input.name(), event, wrappers + 1);
    }
    // What Windows PowerShell makes of redirected output.
    if (input.head().startsWith("\u00ff\u00fe") || input.head().startsWith("\u00fe\u00ff")) {
      return readCopy(copy -> transcode(input.path(), copy), input.name(), event, wrappers + 1);
    }
    for (InputKind kind : KINDS) {
      if (kind.recognises(input)) {
        return kind.read(input, event);
      }
    }
    throw input.fault(
        (input.text().isEmpty()
                ? "it is empty"
                : "its content is in no format that Stackweave knows")
            + ForeignInput.CURE);
  }

  private interface Copier {
    void fill(Path copy) throws IOException;
  }

  private static Recording readCopy(Copier copier, String name, Optional<Event> event, int wrappers)
      throws IOException {
    Path copy = Files.createTempFile("stackweave-", ".input");
    try {
      copier.fill(copy);
      return read(Input.of(copy, name), event, wrappers);
    } catch (IOException e) {
      throw new IOException(String.valueOf(e.getMessage()).replace(copy.toString(), name), e);
    } finally {
      Files.delete(copy);
    }
  }

  private static void gunzip(Input input, Path copy) throws IOException {
    try (InputStream packed = Files.newInputStream(input.path())) {
      copy(new GZIPInputStream(packed, 1 << 16), copy);
    } catch (ZipException | EOFException e) {
      throw input.fault("the gzip file is damaged or cut short; copy it again");
    }
  }

  private static void copy(InputStream from, Path to) throws IOException {
    try (from;
        OutputStream out = Files.newOutputStream(to)) {
      from.transferTo(out);
    }
  }

  private static void transcode(Path from, Path to) throws IOException {
    try (Reader in = new InputStreamReader(Files.newInputStream(from), StandardCharsets.UTF_16);
        Writer out = Files.newBufferedWriter(to)) {
      in.transferTo(out);
    }
  }
}
