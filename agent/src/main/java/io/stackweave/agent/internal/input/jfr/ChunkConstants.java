package io.stackweave.agent.internal.input.jfr;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import io.stackweave.agent.internal.input.jfr.parser.LongMap;
import io.stackweave.agent.internal.input.jfr.parser.Sequence;
import io.stackweave.agent.internal.input.jfr.parser.Values;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Virtual;
import io.stackweave.internal.output.jfr.JvmNames;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns the keys of one chunk into the profile's threads, frames and stacks, each key once. */
final class ChunkConstants {
  private static final int NEW = -1;
  private static final int NO_TYPE = -2;

  private final Profile profile;
  private final Definitions.Builder definitions;
  private final LongMap threads = new LongMap();
  private final LongMap stacks = new LongMap();
  private final LongMap types = new LongMap();
  private final LongMap methods = new LongMap();
  private final LongMap frameTypes = new LongMap();

  private int[] leafFirst = new int[64];

  ChunkConstants(Profile profile) {
    this.profile = profile;
    definitions = profile.definitions;
  }

  int thread(Values event, int field, long key) {
    int location = (int) threads.get(key, NEW);
    if (location == NEW) {
      location = profile.location(location(event.constant(field, key)));
      threads.put(key, location);
    }
    return location;
  }

  int stack(Values event, int field, long key) {
    int context = (int) stacks.get(key, NEW);
    if (context == NEW) {
      context = intern(event.constant(field, key));
      stacks.put(key, context);
    }
    return context;
  }

  /** With the class of the object or lock as its leaf. */
  int withType(int context, Values event, int field, long key) {
    int frame = (int) types.get(key, NEW);
    if (frame == NEW) {
      Values type = event.constant(field, key);
      frame =
          type == null
              ? NO_TYPE
              : definitions.frame(Frame.stub(JvmNames.toJava(type.text("name"))));
      types.put(key, frame);
    }
    return frame == NO_TYPE ? context : definitions.context(context, frame);
  }

  private static Location location(@Nullable Values thread) {
    if (thread == null) {
      return new Location("unknown", 0, 0, false, 0, -1, Map.of());
    }
    String name = thread.text("javaName");
    long javaId = Math.max(0, thread.number("javaThreadId"));
    if (thread.number("virtual") != 0) {
      return Virtual.PLAIN.toLocation(name, 0, javaId);
    }
    int tid = Math.max(0, (int) thread.number("osThreadId"));
    return new Location(
        name.isEmpty() ? thread.text("osName") : name, tid, javaId, false, 0, -1, Map.of());
  }

  private int intern(@Nullable Values trace) {
    int depth = trace == null ? 0 : readFrames(trace.array("frames"));
    if (trace == null || depth == 0) {
      return definitions.stack(List.of(Frame.gap("no stack")));
    }
    int context =
        trace.number("truncated") == 0
            ? NO_CONTEXT
            : definitions.stack(List.of(Frame.gap("cut at JFR's stack depth")));
    while (depth > 0) {
      context = definitions.context(context, leafFirst[--depth]);
    }
    return context;
  }

  /** Returns their number. */
  private int readFrames(Sequence frame) {
    int method = frame.field("method");
    int lineNumber = frame.field("lineNumber");
    int type = frame.field("type");
    int depth = 0;
    while (frame.next()) {
      int line = Math.max(0, (int) frame.number(lineNumber));
      int id = profile.methods.frame(method(frame, method), line, frameType(frame, type));
      if (depth == leafFirst.length) {
        leafFirst = Arrays.copyOf(leafFirst, 2 * depth);
      }
      leafFirst[depth++] = id;
    }
    return depth;
  }

  private int method(Values frame, int field) {
    int method = (int) methods.get(frame.number(field), NEW);
    if (method == NEW) {
      method = profile.methods.method(frame.constant(field));
      methods.put(frame.number(field), method);
    }
    return method;
  }

  private int frameType(Values frame, int field) {
    int type = (int) frameTypes.get(frame.number(field), NEW);
    if (type == NEW) {
      type = MethodFrames.type(frame.text("type"));
      frameTypes.put(frame.number(field), type);
    }
    return type;
  }
}
