package io.stackweave.internal.tooling;

import io.stackweave.Settings;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.outside.OutsideJvm;
import io.stackweave.internal.probe.LibUnwind;
import io.stackweave.internal.probe.Probe;
import io.stackweave.internal.process.TakenContext;
import io.stackweave.internal.symbols.nativecode.NativeSymbols;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.ProcessFacts;
import io.stackweave.internal.target.SampleBuilder;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.target.Target;
import io.stackweave.internal.walker.SampleWalker;
import io.stackweave.internal.walker.stack.Place;
import io.stackweave.internal.walker.stack.Walk;
import io.stackweave.walker.FrameWalker;
import io.stackweave.walker.PhysicalFrame;
import io.stackweave.walker.ProcessMemory;
import io.stackweave.walker.ThreadContext;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The public walker: a {@link SampleWalker} with caches of its own, over any memory. */
public final class OpenWalker implements FrameWalker {
  private static final long CACHE_BYTES = 8 << 20;
  private static final int DESCRIPTION_VERSION = 1;

  private final @Nullable Target target;
  private final ProcessFacts facts;
  private final SampleWalker walker;
  private final NativeSymbols symbols;
  private boolean closed;

  /** The target is null for recorded memory, which has no threads. */
  private OpenWalker(
      @Nullable Target target, Memory memory, ProcessFacts facts, @Nullable HotSpot vm) {
    Settings settings = Settings.fromEnvironment();
    Probe probe = Probe.load(settings);
    this.target = target;
    this.facts = facts;
    walker =
        new SampleWalker(
            memory, facts, new LibUnwind(memory, facts.architecture()), vm, CACHE_BYTES);
    walker.prepare();
    symbols =
        new NativeSymbols(
            settings, CACHE_BYTES, probe::demangle, target == null ? Path::of : target::locate);
  }

  public static FrameWalker openLive(UnaryOperator<ProcessMemory> around) {
    Target process = new ThisProcess(Settings.fromEnvironment());
    return reading(process, around.apply(process.memory()), process.facts());
  }

  static FrameWalker over(OutsideJvm jvm) {
    HotSpot vm = jvm.hotSpot();
    return new OpenWalker(
        jvm, vm == null ? new Memory(jvm.memory()) : vm.memory(), jvm.facts(), vm);
  }

  private static FrameWalker reading(
      @Nullable Target target, ProcessMemory memory, ProcessFacts facts) {
    Memory reads = new Memory(memory);
    return new OpenWalker(target, reads, facts, HotSpot.read(reads, facts, CACHE_BYTES));
  }

  public static FrameWalker open(ProcessMemory memory, String description) {
    String version = DESCRIPTION_VERSION + "\n";
    if (!description.startsWith(version)) {
      throw new IllegalArgumentException(
          "This is not a description of a process in version "
              + DESCRIPTION_VERSION
              + "; give what FrameWalker.describeProcess returned");
    }
    return reading(null, memory, ProcessFacts.parse(description.substring(version.length())));
  }

  @Override
  public synchronized List<ThreadContext> threads() {
    requireOpen();
    return target == null
        ? List.of()
        : target.threads().stream().map(thread -> contextOf(target, thread)).toList();
  }

  @Override
  public String describeProcess() {
    return DESCRIPTION_VERSION + "\n" + facts.toText();
  }

  @Override
  public int iterateJavaFrames(@Nullable ThreadContext context, JavaFrameCallback callback) {
    int answer = -1;
    for (Walked frame : walk(context)) {
      for (Frame source : frame.place().frames()) {
        if (source.kind().isJava()
            && (answer =
                    callback.onFrame(
                        frame, source.name(), source.bci(), Math.max(0, source.source().line())))
                != 0) {
          return answer;
        }
      }
    }
    return answer;
  }

  @Override
  public int iteratePhysicalFrames(
      @Nullable ThreadContext context, PhysicalFrameCallback callback) {
    int answer = -1;
    for (Walked frame : walk(context)) {
      if ((answer = callback.onFrame(frame)) != 0) {
        break;
      }
    }
    return answer;
  }

  /** A copy, so that a callback may walk another context. */
  private synchronized List<Walked> walk(@Nullable ThreadContext context) {
    requireOpen();
    SampleRecord sample = TakenContext.recordOf(context);
    if (sample == null) {
      return List.of();
    }
    Walk walk = walker.walk(sample);
    boolean onlyAGap = walk.size() == 1 && walk.gap() != null;
    return IntStream.range(0, onlyAGap ? 0 : walk.size())
        .mapToObj(
            i -> new Walked(walk.place(i), walk.pc(i), walk.sp(i), walk.fp(i), symbols::frames))
        .toList();
  }

  @Override
  public synchronized void close() {
    closed = true;
    symbols.close();
    if (target != null) {
      target.close();
    }
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("The walker is closed");
    }
  }

  private static ThreadContext contextOf(Target target, Location thread) {
    SampleRecord sample = target.copy(thread.tid());
    if (sample == null) {
      sample =
          new SampleBuilder(target.facts().architecture(), 0, new byte[0]).build(thread.tid(), 0);
    }
    return new TakenContext(SampleRecord.VERSION, sample.toBytes(), thread.name());
  }

  private record Walked(Place place, long pc, long sp, long fp, Place.NativeNames names)
      implements PhysicalFrame {
    @Override
    public Kind kind() {
      return place.kind();
    }

    @Override
    public int tier() {
      return place.frames().isEmpty() ? 0 : place.frames().get(0).tier();
    }

    @Override
    public List<SourceFrame> sourceFrames() {
      return place.frames(names).stream()
          .<SourceFrame>map(
              frame ->
                  new Source(
                      frame.name(),
                      frame.source().file(),
                      Math.max(0, frame.source().line()),
                      frame.bci()))
          .toList();
    }
  }

  private record Source(String name, String file, int line, int bci)
      implements PhysicalFrame.SourceFrame {}
}
