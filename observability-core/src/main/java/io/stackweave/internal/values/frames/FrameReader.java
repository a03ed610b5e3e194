package io.stackweave.internal.values.frames;

import io.stackweave.internal.arch.FrameLayout;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.SourceCodeLocation;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.locals.Local;
import io.stackweave.internal.hotspot.locals.Local.Home;
import io.stackweave.internal.hotspot.locals.Locals;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.values.frames.Variable.Unknown;
import io.stackweave.internal.walker.stack.Gap;
import io.stackweave.internal.walker.stack.Place;
import io.stackweave.internal.walker.stack.Walk;
import io.stackweave.walker.PhysicalFrame.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Picks the variables out of a copy of a stack. Only a frame that is in a call has them where its
 * tables say, so the one that was running has none.
 */
public final class FrameReader {
  /** Under these, frames are being rebuilt. */
  private static final Set<Place> REWRITERS =
      Set.of(
          Place.of(Gap.DEOPTIMIZING),
          Place.stub("DeoptimizationBlob"),
          Place.stub("UncommonTrapBlob"));

  /** A frame may keep the place of its locals as a number of words, which is less than this. */
  private static final long LEAST_ADDRESS = 1 << 17;

  private final Locals locals;
  private final FrameLayout layout;

  public FrameReader(HotSpot vm) {
    locals = new Locals(vm);
    layout = vm.facts().architecture().frames(vm.facts().release());
  }

  /** The Java frames, innermost first. */
  public List<JavaFrame> read(CopiedStack stack) {
    Walk walk = stack.walk();
    SampleRecord record = stack.record();
    List<JavaFrame> frames = new ArrayList<>();
    boolean calls = record != null && record.anchorSp() != 0;
    boolean rebuilt = false;
    for (int frame = 0; frame < walk.size(); frame++) {
      Place place = walk.place(frame);
      rebuilt |= REWRITERS.contains(place);
      if (!place.isJava()) {
        continue;
      }
      if (place.frames().get(0).source().line() == SourceCodeLocation.NATIVE_METHOD) {
        addBare(place, null, frames);
      } else if (record == null) {
        addBare(place, Unknown.NOT_READABLE, frames);
      } else if (rebuilt || !(calls || walk.isFrozen(frame))) {
        addBare(place, Unknown.RUNNING, frames);
      } else {
        add(place, new FrameWords(stack, record, frame), record, frames);
      }
      calls = true;
    }
    return frames;
  }

  private void add(Place place, FrameWords words, SampleRecord record, List<JavaFrame> frames) {
    List<Frame> sources = place.frames();
    List<List<Local>> scopes = scopesOf(place, words, record);
    // A waiting virtual thread is shown without the innermost frames, by which it yields.
    int hidden = scopes.size() - sources.size();
    if (hidden < 0 || (hidden > 0 && !words.isFrozen())) {
      addBare(place, Unknown.NOT_READABLE, frames);
      return;
    }
    for (int i = 0; i < sources.size(); i++) {
      List<Variable> variables = new ArrayList<>();
      for (Local local : scopes.get(hidden + i)) {
        variables.add(variableOf(local, words));
      }
      frames.add(new JavaFrame(sources.get(i).name(), variables, null));
    }
  }

  private List<List<Local>> scopesOf(Place place, FrameWords words, SampleRecord record) {
    if (place.kind() != Kind.INTERPRETED) {
      return locals.compiled(words.pc(), record);
    }
    long method = words.fp() + FrameLayout.METHOD;
    int bci = place.frames().get(0).bci();
    return bci >= 0 && words.holds(method)
        ? locals.interpreted(words.word(method), bci, record)
        : List.of();
  }

  private Variable variableOf(Local local, FrameWords words) {
    Home home = local.home();
    try {
      return switch (home.place()) {
        case NOWHERE -> new Variable(local, Unknown.OPTIMIZED_AWAY, 0, 0);
        case REGISTER -> new Variable(local, Unknown.RUNNING, 0, 0);
        case CONSTANT -> new Variable(local, null, home.at(), 0);
        case CODE -> new Variable(local, null, 0, home.at());
        case STACK -> at(words.sp() + home.at(), local, words);
        case FRAME_POINTER -> at(words.savedFp(), local, words);
        case LOCALS, DEAD_LOCALS -> at(firstLocal(words) + home.at(), local, words);
      };
    } catch (Unreadable notCopied) {
      return new Variable(local, Unknown.NOT_READABLE, 0, 0);
    }
  }

  private long firstLocal(FrameWords words) {
    long saved = words.word(words.fp() + layout.locals());
    return saved < LEAST_ADDRESS ? words.fp() + Long.BYTES * saved : saved;
  }

  private static Variable at(long position, Local local, FrameWords words) {
    boolean wide = "JDL".indexOf(local.type()) >= 0 && !local.home().narrow();
    long word = words.word(position & -Long.BYTES);
    long bits = wide ? word : word >>> (Byte.SIZE * (position % Long.BYTES)) & 0xffff_ffffL;
    // ZGC gives colours to a null in a frozen frame.
    boolean zero = bits >>> (local.isReference() ? Short.SIZE : 0) == 0;
    return zero && local.home().place() == Local.Place.DEAD_LOCALS
        ? new Variable(local, Unknown.NO_LONGER_USED, 0, 0)
        : new Variable(local, null, bits, words.isFrozen() ? 0 : position);
  }

  private static void addBare(Place place, @Nullable Unknown why, List<JavaFrame> frames) {
    place.frames().forEach(source -> frames.add(new JavaFrame(source.name(), List.of(), why)));
  }
}
