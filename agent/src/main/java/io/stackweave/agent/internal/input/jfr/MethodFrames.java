package io.stackweave.agent.internal.input.jfr;

import io.stackweave.agent.internal.input.file.Frames;
import io.stackweave.agent.internal.input.jfr.parser.LongMap;
import io.stackweave.agent.internal.input.jfr.parser.Values;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.SourceCodeLocation;
import io.stackweave.internal.output.analysis.Code;
import io.stackweave.internal.output.analysis.Interner;
import io.stackweave.internal.output.jfr.JvmNames;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The methods of a whole file, and their frames. Each chunk has nearly the same, under new keys.
 */
final class MethodFrames {
  /** The types of frame that make a difference. */
  private static final List<String> TYPES = List.of("Interpreted", "Inlined", "Kernel");

  private static final int INTERPRETED = 1, INLINED = 2, KERNEL = 3;
  private static final int NATIVE_MODIFIER = 0x100;

  private final Definitions.Builder definitions;
  private final Interner<Frame> methods = new Interner<>();

  /** By method, line and type. */
  private final LongMap frames = new LongMap();

  MethodFrames(Definitions.Builder definitions) {
    this.definitions = definitions;
  }

  static int type(String name) {
    return TYPES.indexOf(name) + 1;
  }

  int method(@Nullable Values method) {
    return methods.idOf(describe(method));
  }

  /** Takes what {@link #method} and {@link #type} have given. */
  int frame(int method, int line, int type) {
    long key = (long) method << 33 | (long) line << 2 | type;
    int id = (int) frames.get(key, -1);
    if (id < 0) {
      id = definitions.frame(at(methods.values().get(method), line, type));
      frames.put(key, id);
    }
    return id;
  }

  private static Frame describe(@Nullable Values method) {
    Values type = method == null ? null : method.constant("type");
    String holder = type == null ? "" : type.text("name");
    String name = method == null ? "" : method.text("name");
    if (method == null || (holder.isEmpty() && name.isEmpty())) {
      return Frame.gap("unknown method");
    }
    String descriptor = method.text("descriptor");
    if (name.isEmpty()) {
      return Frame.stub(JvmNames.toJava(holder));
    }
    if (descriptor.endsWith(")L;")) {
      return Frames.gap(name)
          .orElseGet(
              () -> holder.isEmpty() ? Frame.stub(name) : Frames.inNativeCode(name, holder, 0));
    }
    boolean isNative = (method.number("modifiers") & NATIVE_MODIFIER) != 0;
    return Frames.java(
        holder.isEmpty() ? name : holder.replace('/', '.') + "." + name,
        descriptor,
        isNative ? SourceCodeLocation.NATIVE_METHOD : 0,
        FrameKind.COMPILED,
        false);
  }

  private static Frame at(Frame method, int line, int type) {
    if (type == KERNEL && method.kind() != FrameKind.GAP) {
      String module = Code.module(method);
      return Frame.kernel(method.name(), module.startsWith("[") ? module : "");
    }
    if (method.kind() == FrameKind.GAP || method.kind() == FrameKind.STUB) {
      return method;
    }
    boolean java = method.kind().isJava();
    return new Frame(
        method.region(),
        method.source().line() < 0 ? method.source() : new SourceCodeLocation("", line),
        java && type == INTERPRETED ? FrameKind.INTERPRETED : method.kind(),
        java && type == INLINED,
        -1,
        0,
        0);
  }
}
