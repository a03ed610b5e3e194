package io.stackweave.internal.output.jfr;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.SourceCodeLocation;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.output.analysis.Code;
import io.stackweave.internal.output.analysis.Interner;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The threads, stacks, methods and classes that events refer to by key; 0 stands for none. A native
 * function is a method of a class that is named after its library, as async-profiler has it.
 */
final class Constants {
  /** async-profiler's converter knows them by their keys, which are these indexes. */
  private static final List<String> FRAME_TYPES =
      List.of("Interpreted", "JIT compiled", "Inlined", "Native", "C++", "Kernel", "C1 compiled");

  private static final List<ThreadState> STATES = List.of(ThreadState.values());
  private static final int NATIVE_MODIFIER = 0x100;
  private static final int HIGHEST_C1_TIER = 3;
  private static final long EMPTY_SYMBOL = 2;
  private static final long FIRST_SPARE_THREAD_KEY = 1 << 30;

  private record Method(int type, String name, String descriptor, int modifiers) {}

  private final Definitions definitions;
  private final boolean leafIsAType;
  private final boolean ofCpu;
  private final Interner<String> classes = new Interner<>();
  private final Interner<Method> methods = new Interner<>();
  private final int[] methodOfFrame;
  private final long[] threadKeys;
  private final BitSet stacks = new BitSet();
  private long symbols;

  Constants(Recording recording) {
    definitions = recording.definitions();
    leafIsAType = List.of(Event.ALLOC, Event.LIVE, Event.LOCK).contains(recording.header().event());
    ofCpu = recording.header().event() == Event.CPU;
    methodOfFrame =
        definitions.frames().stream().map(this::method).mapToInt(methods::idOf).toArray();
    // Tools show a thread's key as its id.
    Set<Integer> taken = new HashSet<>();
    threadKeys = new long[definitions.locations().size()];
    for (int id = 0; id < threadKeys.length; id++) {
      int tid = definitions.locations().get(id).tid();
      threadKeys[id] = tid > 0 && taken.add(tid) ? tid : FIRST_SPARE_THREAD_KEY + id;
    }
  }

  long threadOf(Sample sample) {
    return threadKeys[sample.location()];
  }

  long stateOf(Sample sample) {
    return ofCpu ? STATES.size() : STATES.indexOf(sample.state());
  }

  /** The stack without the type at its leaf, which has a field of its own. */
  long stackOf(Sample sample) {
    int context = hasType(sample) ? definitions.parent(sample.context()) : sample.context();
    stacks.set(context);
    return context + 1L;
  }

  long typeOf(Sample sample) {
    return hasType(sample)
        ? classes.idOf(JvmNames.toJvm(definitions.frame(sample.context()).name())) + 1L
        : 0;
  }

  /** Writes all that events have asked for. */
  void writeTo(Chunk chunk) throws IOException {
    for (int key = 0; key < FRAME_TYPES.size(); key++) {
      chunk.constant(JfrType.FRAME_TYPE, key).text(FRAME_TYPES.get(key));
    }
    for (int key = 0; key < STATES.size(); key++) {
      chunk.constant(JfrType.THREAD_STATE, key).text(nameOf(STATES.get(key)));
    }
    // async-profiler's converter tells CPU samples from wall samples by this state.
    chunk.constant(JfrType.THREAD_STATE, STATES.size()).text("STATE_DEFAULT");
    writeThreads(chunk);
    for (int leaf = stacks.nextSetBit(0); leaf >= 0; leaf = stacks.nextSetBit(leaf + 1)) {
      writeStack(leaf, chunk.constant(JfrType.STACK_TRACE, leaf + 1L));
    }
    // The converter takes only UTF-8 for a symbol, so the empty one must follow another.
    chunk.constant(JfrType.SYMBOL, EMPTY_SYMBOL - 1).utf8("-");
    chunk.constant(JfrType.SYMBOL, EMPTY_SYMBOL).utf8("");
    symbols = EMPTY_SYMBOL;
    writeMethods(chunk);
    writeClasses(chunk);
    chunk.endConstants();
  }

  private boolean hasType(Sample sample) {
    return leafIsAType
        && definitions.frame(sample.context()).kind() == FrameKind.STUB
        && definitions.parent(sample.context()) != NO_CONTEXT;
  }

  private Method method(Frame frame) {
    int dot = frame.name().lastIndexOf('.');
    if (!frame.kind().isJava() || dot < 0) {
      int library = classes.idOf(JvmNames.ofLibrary(Code.module(frame)));
      return new Method(library, frame.name(), JfrWriter.NATIVE_DESCRIPTOR, NATIVE_MODIFIER);
    }
    String canonical = frame.region().canonicalName();
    int parameters = canonical.lastIndexOf('(');
    return new Method(
        classes.idOf(frame.name().substring(0, dot).replace('.', '/')),
        frame.name().substring(dot + 1),
        parameters < 0 ? "()V" : canonical.substring(parameters),
        frame.source().line() == SourceCodeLocation.NATIVE_METHOD ? NATIVE_MODIFIER : 0);
  }

  private void writeThreads(Chunk chunk) throws IOException {
    for (int id = 0; id < threadKeys.length; id++) {
      Location thread = definitions.locations().get(id);
      Encoder out = chunk.constant(JfrType.THREAD, threadKeys[id]);
      out.text(thread.name()).number(Math.max(0, thread.tid()));
      out.text(thread.isJava() ? thread.name() : null).number(thread.javaId());
      out.flag(thread.isVirtual());
    }
  }

  private void writeStack(int leaf, Encoder out) {
    int depth = 0;
    for (int at = leaf; at != NO_CONTEXT; at = definitions.parent(at)) {
      depth++;
    }
    out.flag(false).number(depth);
    for (int at = leaf; at != NO_CONTEXT; at = definitions.parent(at)) {
      Frame frame = definitions.frame(at);
      out.number(methodOfFrame[definitions.frameId(at)] + 1L);
      out.number(Math.max(0, frame.source().line())).number(Math.max(0, frame.bci()));
      out.number(FRAME_TYPES.indexOf(typeOf(frame)));
    }
  }

  private void writeMethods(Chunk chunk) throws IOException {
    long symbol = symbols;
    long key = 0;
    for (Method method : methods.values()) {
      Encoder out = chunk.constant(JfrType.METHOD, ++key).number(method.type() + 1L);
      out.number(keyOf(method.name(), ++symbol)).number(keyOf(method.descriptor(), ++symbol));
      out.number(method.modifiers()).flag(false);
    }
    for (Method method : methods.values()) {
      writeSymbol(method.name(), chunk);
      writeSymbol(method.descriptor(), chunk);
    }
  }

  private void writeClasses(Chunk chunk) throws IOException {
    Interner<String> packages = new Interner<>();
    long symbol = symbols;
    long key = 0;
    for (String name : classes.values()) {
      int end = name.startsWith("[") ? 0 : Math.max(0, name.lastIndexOf('/'));
      Encoder out = chunk.constant(JfrType.CLASS, ++key).number(0).number(keyOf(name, ++symbol));
      out.number(packages.idOf(name.substring(0, end)) + 1L).number(0);
    }
    key = 0;
    for (String name : packages.values()) {
      chunk.constant(JfrType.PACKAGE, ++key).number(keyOf(name, ++symbol));
    }
    for (List<String> names : List.of(classes.values(), packages.values())) {
      for (String name : names) {
        writeSymbol(name, chunk);
      }
    }
  }

  private void writeSymbol(String text, Chunk chunk) throws IOException {
    if (keyOf(text, ++symbols) != EMPTY_SYMBOL) {
      chunk.constant(JfrType.SYMBOL, symbols).utf8(text);
    }
  }

  private static long keyOf(String symbol, long next) {
    return symbol.isEmpty() ? EMPTY_SYMBOL : next;
  }

  private static String typeOf(Frame frame) {
    if (frame.kind() == FrameKind.KERNEL) {
      return "Kernel";
    }
    if (!frame.kind().isJava()) {
      return frame.name().contains("::") ? "C++" : "Native";
    }
    if (frame.inlined()) {
      return "Inlined";
    }
    if (frame.kind() == FrameKind.INTERPRETED) {
      return "Interpreted";
    }
    return frame.tier() > 0 && frame.tier() <= HIGHEST_C1_TIER ? "C1 compiled" : "JIT compiled";
  }

  private static String nameOf(ThreadState state) {
    return switch (state) {
      case UNKNOWN, HOLDING -> "STATE_UNKNOWN";
      case RUNNABLE -> "STATE_RUNNABLE";
      case BLOCKED -> "STATE_BLOCKED_ON_MONITOR_ENTER";
      case WAITING -> "STATE_PARKED";
      case TIMED_WAITING -> "STATE_PARKED_TIMED";
    };
  }
}
