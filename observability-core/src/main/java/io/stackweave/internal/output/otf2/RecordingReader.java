package io.stackweave.internal.output.otf2;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.otf2.ChunkWriter.Written;
import io.stackweave.otf2.GlobalDefinition;
import io.stackweave.otf2.GlobalDefinition.ClockProperties;
import io.stackweave.otf2.GlobalDefinition.LocationGroupProperty;
import io.stackweave.otf2.GlobalDefinition.LocationProperty;
import io.stackweave.otf2.GlobalDefinition.StringDef;
import io.stackweave.otf2.GlobalDefinition.SystemTreeNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads an archive that Stackweave wrote back into the recording that it was. */
public final class RecordingReader {
  static final String BAD_CHECKSUM =
      "the checksum is wrong, so the file is damaged or is another archive's; copy it again";

  private record SavedThread(String name, long events, PropertySet properties) {}

  private final ChunkReader in;
  private final StringTable strings;
  private final PropertySet process;
  private final Table<SavedThread> threads;
  private final Definitions.Builder builder = new Definitions.Builder();
  private final ContextReader contexts;
  private @Nullable InterruptGenerator generator;
  private long originNanos;
  private String host = "";

  private RecordingReader(ChunkReader in) {
    this.in = in;
    strings = new StringTable(in);
    process = new PropertySet(in, strings);
    threads = new Table<>(in, "location");
    contexts = new ContextReader(in, strings, process, builder);
  }

  public static Recording read(ArchiveFiles files) throws IOException {
    checkReadable(files);
    try (DefinitionDecoder decoder = files.definitions()) {
      RecordingReader reader = new RecordingReader(decoder.input());
      for (GlobalDefinition next = decoder.next(); next != null; next = decoder.next()) {
        reader.accept(next);
      }
      String crc = Long.toHexString(decoder.input().crc());
      if (!crc.equals(files.anchor().properties().get(Schema.DEFINITIONS_CRC))) {
        throw decoder.input().fault(BAD_CHECKSUM);
      }
      return reader.finish(files);
    }
  }

  private static void checkReadable(ArchiveFiles files) throws IOException {
    Map<String, String> properties = files.anchor().properties();
    String version = properties.get(Schema.FORMAT_VERSION);
    if (version == null) {
      throw files.fault(
          "Stackweave did not write this archive, so it holds no capture;"
              + " GlobalDefinitionReader can read its definitions");
    }
    if (!version.equals(Integer.toString(Schema.VERSION))) {
      throw files.fault(
          "the format version is "
              + version
              + ", and this release reads up to "
              + Schema.VERSION
              + "; use a later Stackweave");
    }
    if (!Schema.SAMPLES.equals(properties.get(Schema.EVENTS))) {
      throw files.fault(
          "the archive has no samples; save the capture without the option enter-leave");
    }
  }

  private void accept(GlobalDefinition definition) throws IOException {
    if (definition instanceof StringDef string) {
      strings.add(string.self(), string.text());
    } else if (definition instanceof ClockProperties clock) {
      originNanos = clock.realtimeTimestamp();
    } else if (definition instanceof SystemTreeNode machine) {
      host = strings.get(machine.name());
    } else if (definition instanceof LocationGroupProperty property) {
      process.put(property.name(), property.value());
    } else if (definition instanceof GlobalDefinition.Location thread) {
      String name = strings.get(thread.name());
      threads.add(
          thread.self(),
          new SavedThread(name, thread.numberOfEvents(), new PropertySet(in, strings)));
    } else if (definition instanceof LocationProperty property) {
      threads.get(property.location()).properties().put(property.name(), property.value());
    } else if (definition instanceof GlobalDefinition.InterruptGenerator source) {
      Event event = strings.constant(source.name(), Event.values(), in);
      generator = new InterruptGenerator(event, event == Event.SNAPSHOT ? 0 : source.period());
    } else {
      contexts.accept(definition);
    }
  }

  private Recording finish(ArchiveFiles files) throws IOException {
    contexts.finish();
    Header header = header();
    for (long id = 0; id < process.number(Schema.THREADS); id++) {
      builder.location(location(threads.get(id)));
    }
    Definitions definitions = builder.build();
    SampleReader samples = new SampleReader(strings, originNanos, definitions.contextCount());
    for (int id = 0; id < definitions.locations().size(); id++) {
      SavedThread thread = threads.get(id);
      Written expected =
          new Written(thread.events(), thread.properties().number(Schema.EVENTS_CRC));
      try (ChunkReader events = files.events(id)) {
        samples.read(id, events, expected);
      }
    }
    return new Recording(
        header,
        definitions,
        samples.inSavedOrder(files),
        VitalsProperties.read(process, header.startNanos(), in));
  }

  private Header header() throws IOException {
    if (generator == null) {
      throw in.fault("no interrupt generator is defined");
    }
    List<String> notes = new ArrayList<>();
    while (process.has(Schema.NOTE + notes.size())) {
      notes.add(process.text(Schema.NOTE + notes.size()));
    }
    Map<String, String> properties = process.texts(Schema.PROPERTY_PREFIX);
    if (notes.remove(Schema.UNTIMED_NOTE)) {
      properties.put(Header.UNTIMED, "true");
    }
    return new Header(
        process.number(Schema.ID),
        generator,
        process.number(Schema.START),
        process.number(Schema.DURATION),
        process.number(Schema.LOST),
        process.number(Schema.PROCESS_CPU, -1),
        process.text(Schema.REASON),
        notes,
        host,
        process.number(Schema.PID),
        process.text(Schema.VM),
        properties);
  }

  private static Location location(SavedThread thread) throws IOException {
    PropertySet properties = thread.properties();
    return new Location(
        thread.name(),
        (int) properties.number(Schema.TID),
        properties.number(Schema.JAVA_ID, 0),
        properties.number(Schema.DAEMON, 0) != 0,
        (int) properties.number(Schema.PRIORITY, 0),
        properties.number(Schema.THREAD_CPU, -1),
        properties.texts(Schema.PROPERTY_PREFIX));
  }
}
