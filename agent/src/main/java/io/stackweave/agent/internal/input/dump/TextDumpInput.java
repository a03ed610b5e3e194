package io.stackweave.agent.internal.input.dump;

import io.stackweave.agent.internal.input.file.Input;
import io.stackweave.agent.internal.input.file.InputKind;
import io.stackweave.agent.internal.input.file.Lines;
import io.stackweave.agent.internal.input.file.Wanted;
import io.stackweave.internal.definitions.Recording;
import java.io.IOException;
import java.util.List;

/**
 * Thread dumps as text: jstack's, jcmd's, those that {@code kill -3} leaves in a log, and ours. A
 * dump may come after any amount of log, so this is the last kind to be tried, and takes any text.
 */
public final class TextDumpInput implements InputKind {
  @Override
  public boolean recognises(Input input) throws IOException {
    String text = input.text();
    return !text.isEmpty() && (input.isText() || text.contains(LogLines.DUMP_BEGINS));
  }

  @Override
  public List<Recording> read(Input input, Wanted wanted) throws IOException {
    DumpText text = new DumpText(input);
    Lines lines = new Lines(input);
    for (String line = lines.next(); line != null; line = lines.next()) {
      text.add(line);
    }
    List<Recording> dumps = text.finish();
    if (dumps.isEmpty()) {
      throw input.text().contains(LogLines.DUMP_BEGINS)
          ? input.fault("it is a thread dump that is cut short, or has no thread in HotSpot's form")
          : input.unknown();
    }
    return dumps;
  }

  /** Whether it begins with a dump that was taken from a JVM, and not written by convert. */
  public static boolean isOriginal(Input input) throws IOException {
    String text = input.text();
    return !text.contains(SavedDump.READ_FROM)
        && (new JsonDumpInput().recognises(input)
            || text.lines()
                .anyMatch(
                    line ->
                        line.startsWith(LogLines.DUMP_BEGINS)
                            || ThreadHeaders.read(line, false) != null));
  }

  /** Whether a recording came from a thread dump's text or the JDK's JSON. */
  public static boolean isSourceOf(Recording recording) {
    return recording.header().notes().stream().anyMatch(n -> n.startsWith(SavedDump.READ_FROM));
  }
}
