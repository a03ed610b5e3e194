package io.stackweave.internal.target.recorded;

import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.target.ProcessFacts;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.target.Target;
import io.stackweave.walker.ProcessMemory;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A few samples, and the pages that their walks touched. Each sample stands as a thread, under the
 * name that it was given. To make one, start it {@link #over} another target, {@link #add} samples,
 * walk them through it, and {@link #save} it.
 */
public final class RecordedTarget implements Target {
  private static final String FORMAT = "Stackweave recording 1";

  private final Pages pages;
  private final ProcessFacts facts;
  private final List<Location> threads = new ArrayList<>();
  private final List<SampleRecord> samples = new ArrayList<>();

  private RecordedTarget(Pages pages, ProcessFacts facts) {
    this.pages = pages;
    this.facts = facts;
  }

  /** Keeps whatever is read through it. Of a module's path it keeps only the last name. */
  public static RecordedTarget over(Target source) {
    List<String> maps =
        source.facts().maps().get().stream()
            .map(line -> line.replaceFirst(" +/.*/", " /recorded/"))
            .toList();
    return new RecordedTarget(new Pages(source.memory()), source.facts().withMaps(() -> maps));
  }

  public static RecordedTarget load(InputStream saved) throws IOException {
    try (DataInputStream in = new DataInputStream(new GZIPInputStream(saved))) {
      if (!in.readUTF().equals(FORMAT)) {
        throw new IOException("This is not a " + FORMAT + "; scripts/record-stacks makes one");
      }
      ProcessFacts facts = ProcessFacts.parse(in.readUTF());
      RecordedTarget recording = new RecordedTarget(Pages.readFrom(in), facts);
      for (int count = in.readInt(); count > 0; count--) {
        recording.add(in.readUTF(), SavedSamples.read(in, facts.architecture()));
      }
      return recording;
    }
  }

  public void add(String name, SampleRecord sample) {
    samples.add(sample);
    threads.add(new Location(name, samples.size(), 0, false, 0, -1, Map.of()));
  }

  public void save(OutputStream file) throws IOException {
    try (DataOutputStream out = new DataOutputStream(new GZIPOutputStream(file))) {
      out.writeUTF(FORMAT);
      out.writeUTF(facts.toText());
      pages.writeTo(out);
      out.writeInt(samples.size());
      for (int i = 0; i < samples.size(); i++) {
        out.writeUTF(threads.get(i).name());
        SavedSamples.write(samples.get(i), out);
      }
    }
  }

  @Override
  public ProcessMemory memory() {
    return pages;
  }

  @Override
  public ProcessFacts facts() {
    return facts;
  }

  @Override
  public List<Location> threads() {
    return List.copyOf(threads);
  }

  @Override
  public @Nullable SampleRecord copy(int tid) {
    return tid < 1 || tid > samples.size() ? null : samples.get(tid - 1);
  }

  @Override
  public void close() {}
}
