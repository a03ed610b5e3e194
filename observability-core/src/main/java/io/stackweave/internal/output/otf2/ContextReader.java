package io.stackweave.internal.output.otf2;

import static io.stackweave.otf2.GlobalDefinition.UNDEFINED;

import io.stackweave.internal.definitions.ClassOrigin;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Mapping;
import io.stackweave.internal.definitions.Region;
import io.stackweave.internal.definitions.SourceCodeLocation;
import io.stackweave.otf2.GlobalDefinition;
import io.stackweave.otf2.GlobalDefinition.CallingContext;
import io.stackweave.otf2.GlobalDefinition.CallingContextProperty;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Rebuilds frames and the tree of calling contexts, with the ids that they were saved with. */
final class ContextReader {
  private final ChunkReader in;
  private final StringTable strings;
  private final PropertySet process;
  private final Definitions.Builder builder;
  private final Table<Region> regions;
  private final Table<SourceCodeLocation> sources;
  private final Map<Long, Mapping> modules = new HashMap<>();
  private final Map<Integer, Frame> frames = new HashMap<>();

  /** The context whose properties are being read. */
  private @Nullable CallingContext open;

  private final PropertySet properties;
  private int contexts;
  private int highestFrame = -1;

  ContextReader(
      ChunkReader in, StringTable strings, PropertySet process, Definitions.Builder builder) {
    this.in = in;
    this.strings = strings;
    this.process = process;
    this.builder = builder;
    regions = new Table<>(in, "region");
    sources = new Table<>(in, "source code location");
    properties = new PropertySet(in, strings);
  }

  void accept(GlobalDefinition definition) throws IOException {
    if (definition instanceof CallingContextProperty property) {
      if (open == null || property.callingContext() != open.self()) {
        throw in.fault("a property does not follow calling context " + property.callingContext());
      }
      properties.put(property.name(), property.value());
    } else if (definition instanceof CallingContext context) {
      closeContext();
      if (context.self() != contexts
          || context.parent() < UNDEFINED
          || context.parent() >= contexts) {
        throw in.fault("calling context " + context.self() + " or its parent is out of order");
      }
      contexts++;
      open = context;
    } else if (definition instanceof GlobalDefinition.Region region) {
      regions.add(
          region.self(),
          new Region(strings.get(region.name()), strings.get(region.canonicalName()), null));
    } else if (definition instanceof GlobalDefinition.SourceCodeLocation source) {
      sources.add(
          source.self(), new SourceCodeLocation(strings.get(source.file()), source.lineNumber()));
    }
  }

  void finish() throws IOException {
    closeContext();
    for (int id = 0; id <= highestFrame; id++) {
      Frame frame = frames.get(id);
      if (frame == null || builder.frame(frame) != id) {
        throw in.fault("frame " + id + " is missing, or repeats another");
      }
    }
  }

  private void closeContext() throws IOException {
    if (open == null) {
      return;
    }
    int frame = (int) properties.number(Schema.FRAME);
    if (frame < 0) {
      throw in.fault("calling context " + open.self() + " has the frame " + frame);
    }
    if (!frames.containsKey(frame)) {
      frames.put(frame, frame(open));
      highestFrame = Math.max(highestFrame, frame);
    }
    boolean onlyHoldsFrame = open.self() >= process.number(Schema.CONTEXTS);
    if (!onlyHoldsFrame && builder.context(open.parent(), frame) != open.self()) {
      throw in.fault("calling context " + open.self() + " repeats another");
    }
    properties.clear();
    open = null;
  }

  private Frame frame(CallingContext context) throws IOException {
    Region region = regions.get(context.region());
    if (properties.has(Schema.MODULE) || properties.has(Schema.OWNER)) {
      Mapping module =
          properties.has(Schema.MODULE) ? module(properties.number(Schema.MODULE)) : null;
      region = new Region(region.name(), region.canonicalName(), module, origin());
    }
    SourceCodeLocation source =
        context.sourceCodeLocation() == UNDEFINED
            ? SourceCodeLocation.UNKNOWN
            : sources.get(context.sourceCodeLocation());
    if (properties.has(Schema.LINE)) {
      source = new SourceCodeLocation(source.file(), (int) properties.number(Schema.LINE));
    }
    return new Frame(
        region,
        source,
        strings.constant(properties.number(Schema.KIND), FrameKind.values(), in),
        properties.number(Schema.INLINED, 0) != 0,
        (int) properties.number(Schema.BCI, -1),
        (int) properties.number(Schema.TIER, 0),
        properties.number(Schema.ADDRESS, 0));
  }

  private ClassOrigin origin() throws IOException {
    return properties.has(Schema.OWNER)
        ? new ClassOrigin(
            strings.constant(properties.number(Schema.OWNER), ClassOrigin.Owner.values(), in),
            properties.text(Schema.SOURCE))
        : ClassOrigin.UNKNOWN;
  }

  private Mapping module(long id) throws IOException {
    Mapping module = modules.get(id);
    if (module == null) {
      String prefix = Schema.MODULE_PREFIX + id;
      module =
          new Mapping(
              process.text(prefix + Schema.MODULE_NAME),
              process.text(prefix + Schema.MODULE_PATH),
              process.text(prefix + Schema.MODULE_BUILD_ID),
              process.text(prefix + Schema.MODULE_HASH),
              process.number(prefix + Schema.MODULE_START),
              process.number(prefix + Schema.MODULE_LIMIT),
              process.number(prefix + Schema.MODULE_OFFSET));
      modules.put(id, module);
    }
    return module;
  }
}
