package io.stackweave.agent.internal.input;

import io.stackweave.agent.internal.input.file.Input;
import io.stackweave.agent.internal.input.file.InputKind;
import io.stackweave.agent.internal.input.file.Wanted;
import io.stackweave.internal.definitions.Recording;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Names the files that people may well take for a capture, and that cannot be read as one. */
final class ForeignInput implements InputKind {
  private record Format(String name, Pattern start) {
    Format(String name, String start) {
      this(name, Pattern.compile(start, Pattern.DOTALL));
    }
  }

  private static final String CORE = "a core file, which the dump command reads";
  private static final List<Format> FORMATS =
      List.of(
          new Format("an HTML page", "(?i)<(!doctype html|html)"),
          new Format("an SVG picture or other XML", "<(\\?xml|svg)"),
          new Format("a speedscope file", "\\{.{0,200}speedscope\\.app/file-format"),
          new Format("a javacore file of OpenJ9", "0SECTION "),
          new Format("a report for the terminal", "[\\w -]{3,30} profile: "),
          new Format("a perf.data file", "PERFILE2"),
          new Format(CORE, "\\x7fELF.{12}\\x04\\x00"),
          new Format("a program or library", "\\x7fELF"),
          new Format("a tar file, which must be unpacked first", ".{257}ustar"),
          new Format(
              "packed with xz, zstd or bzip2, and must be unpacked first",
              "\\xfd7zXZ|\\(\\xb5/\\xfd|BZh\\d1AY"),
          new Format("a part of an OTF2 archive, whose anchor file ends in .otf2", "\\x03[B#]"));

  /** A protobuf message has no mark, but its first byte tells a field of one of these. */
  private static final Pattern PROTOBUF = Pattern.compile("[\\x08\\n\\x12\\x1a\"*2H]");

  @Override
  public boolean recognises(Input input) throws IOException {
    return nameOf(input).isPresent();
  }

  @Override
  public List<Recording> read(Input input, Wanted wanted) throws IOException {
    throw input.fault("it is " + nameOf(input).orElseThrow() + Input.CURE);
  }

  static boolean isCore(Input input) throws IOException {
    return nameOf(input).equals(Optional.of(CORE));
  }

  private static Optional<String> nameOf(Input input) throws IOException {
    for (Format format : FORMATS) {
      if (format.start().matcher(input.head()).lookingAt()
          || format.start().matcher(input.text()).lookingAt()) {
        return Optional.of(format.name());
      }
    }
    if (PROTOBUF.matcher(input.head()).lookingAt() && !input.isText()) {
      boolean otlp = input.head().contains("service.name") || input.head().contains("thread.name");
      return Optional.of(otlp ? "an OTLP message" : "a pprof profile or other protobuf message");
    }
    return Optional.empty();
  }
}
