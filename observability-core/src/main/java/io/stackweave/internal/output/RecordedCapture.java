package io.stackweave.internal.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.stackweave.Capture;
import io.stackweave.Event;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.host.room.HeapRoom;
import io.stackweave.internal.host.room.Needs;
import io.stackweave.internal.output.slice.Slice;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A recording behind the public interface. Two are equal when their recordings are. */
public final class RecordedCapture implements Capture {
  private final Recording recording;
  private final long count;

  public RecordedCapture(Recording recording) {
    this.recording = recording;
    this.count = recording.count();
  }

  public static Recording recordingOf(Capture capture) {
    if (capture instanceof RecordedCapture recorded) {
      return recorded.recording;
    }
    throw new IllegalArgumentException(
        capture.getClass().getName() + " is not a capture that Stackweave took or read");
  }

  public Recording recording() {
    return recording;
  }

  @Override
  public long id() {
    return recording.header().id();
  }

  @Override
  public Event event() {
    return recording.header().event();
  }

  @Override
  public Instant start() {
    return Instant.EPOCH.plusNanos(recording.header().startNanos());
  }

  @Override
  public Duration duration() {
    return Duration.ofNanos(recording.header().durationNanos());
  }

  @Override
  public Duration interval() {
    return Duration.ofNanos(recording.header().generator().intervalNanos());
  }

  @Override
  public long intervalEvents() {
    return recording.header().generator().intervalEvents();
  }

  @Override
  public long intervalBytes() {
    return recording.header().generator().intervalBytes();
  }

  @Override
  public long count() {
    return count;
  }

  @Override
  public long lost() {
    return recording.header().lost();
  }

  @Override
  public String reason() {
    return recording.header().reason();
  }

  @Override
  public List<String> notes() {
    return recording.header().notes();
  }

  @Override
  public Capture forTrace(String traceId) {
    return new RecordedCapture(Slice.ofTrace(traceId).apply(recording));
  }

  @Override
  public String render(String format) {
    OutputFormat named = OutputFormat.of(format);
    if (!named.isText()) {
      throw new IllegalArgumentException(
          named
              + " is not text, so save or download it; allowed here: text, collapsed, json, html,"
              + " speedscope");
    }
    return inMemory(format).toString(UTF_8);
  }

  @Override
  public byte[] toBytes(String format) {
    return inMemory(format).toByteArray();
  }

  @Override
  @SuppressWarnings("try")
  public Path save(String format, Path directory) throws IOException {
    try (HeapRoom.Claim unused = claimFor(format)) {
      return Outputs.save(recording, format, directory);
    }
  }

  /** Streams a format, which takes no more heap however long it is. */
  @SuppressWarnings("try")
  public void write(String format, OutputStream out) throws IOException {
    try (HeapRoom.Claim unused = claimFor(format)) {
      Outputs.write(recording, format, out);
    }
  }

  /** Throws what {@link #write} would, before it wrote anything. */
  public void check(String format) {
    FormatRequest.parse(format).checkFor(event(), duration());
    claimFor(format).close();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RecordedCapture that && recording.equals(that.recording);
  }

  @Override
  public int hashCode() {
    return recording.header().hashCode();
  }

  @Override
  public String toString() {
    return "Capture " + id() + " (" + event() + ", count " + count + ")";
  }

  /** These methods run in the application's JVM, whoever calls them. */
  private HeapRoom.Claim claimFor(String format) {
    long bytes = Outputs.heapNeeded(recording, format);
    Needs.WRITING.requireBesidesHeap();
    return HeapRoom.claim(
        bytes,
        "Writing this capture as " + OutputFormat.of(format),
        "Raise -Xmx, or use the command line, which writes in a JVM of its own.");
  }

  private ByteArrayOutputStream inMemory(String format) {
    ByteArrayOutputStream bytes = new BoundedBytes();
    try {
      write(format, bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes;
  }
}
