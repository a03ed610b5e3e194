package io.stackweave.internal.hotspot.locals;

import io.stackweave.internal.hotspot.locals.MethodBody.Declared;
import io.stackweave.internal.hotspot.locals.MethodBody.Handler;
import io.stackweave.internal.target.Unreadable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Follows one method's control flow, to tell what a slot holds before an instruction, and whether
 * it will be read again. Making one throws {@link Unreadable} for code that cannot be followed.
 */
final class LocalFlow {
  /** The slot is unset on some path, or the paths disagree. */
  static final char NOTHING = 0;

  private final MethodBody body;

  /** By bytecode index; null inside an instruction. */
  private final @Nullable Step[] steps;

  private final Step[] pending;
  private final BitSet met = new BitSet();
  private int pendingCount;

  private static final class Step {
    final int bci;
    final Bytecode code;
    final List<Step> previous = new ArrayList<>(1);

    /** An exception leaves an instruction before that has had any effect. */
    final List<Step> handlers = new ArrayList<>(0), throwers = new ArrayList<>(0);

    Step(int bci, Bytecode code) {
      this.bci = bci;
      this.code = code;
    }
  }

  LocalFlow(MethodBody body) {
    this.body = body;
    steps = new Step[body.code().length];
    pending = new Step[steps.length];
    ByteBuffer code = ByteBuffer.wrap(body.code());
    try {
      for (int bci = 0; bci < steps.length; bci += stepAt(bci).code.length()) {
        steps[bci] = new Step(bci, Bytecode.at(code, bci));
      }
    } catch (IndexOutOfBoundsException cutShort) {
      throw new Unreadable();
    }
    Arrays.stream(steps).filter(Objects::nonNull).forEach(this::link);
  }

  /** Whether some path from an instruction reads the slot before it is written. */
  boolean isLive(int slot, int bci) {
    start(bci);
    while (pendingCount > 0) {
      Step step = pending[--pendingCount];
      if (step.code.reads(slot)) {
        return true;
      }
      step.handlers.forEach(this::meet);
      if (!step.code.overwrites(slot, 1)) {
        for (int next : step.code.next()) {
          meet(stepAt(next));
        }
      }
    }
    return false;
  }

  /** The kind of value that every path to an instruction leaves in the slot. */
  char kindAt(int slot, int bci) {
    char kind = agreedKind(slot, 1, bci);
    return MethodBody.widthOf(kind) == 1 ? kind : agreedKind(slot, 2, bci);
  }

  private char agreedKind(int slot, int width, int bci) {
    BitSet kinds = new BitSet();
    start(bci);
    while (pendingCount > 0) {
      Step step = pending[--pendingCount];
      if (step.bci == 0) {
        kinds.set(kindOnEntry(slot));
      }
      step.throwers.forEach(this::meet);
      for (Step previous : step.previous) {
        if (previous.code.overwrites(slot, width)) {
          kinds.set(previous.code.slot() == slot ? previous.code.stores() : NOTHING);
        } else {
          meet(previous);
        }
      }
    }
    return kinds.cardinality() == 1 ? (char) kinds.nextSetBit(0) : NOTHING;
  }

  private char kindOnEntry(int slot) {
    for (Declared parameter : body.parameters()) {
      if (parameter.slot() == slot) {
        return MethodBody.kindOf(parameter.type());
      }
    }
    return NOTHING;
  }

  private void link(Step step) {
    for (int next : step.code.next()) {
      stepAt(next).previous.add(step);
    }
    boolean mayPass = true;
    for (Handler handler : body.handlers()) {
      if (step.bci >= handler.start() && step.bci < handler.end()) {
        // Each answer errs on its safe side: fewer paths make a slot live, and more make it unset.
        stepAt(handler.target()).throwers.add(step);
        if (mayPass) {
          step.handlers.add(stepAt(handler.target()));
        }
        mayPass &= !handler.catchesAll();
      }
    }
  }

  private void start(int bci) {
    met.clear();
    pendingCount = 0;
    meet(stepAt(bci));
  }

  private void meet(Step step) {
    if (!met.get(step.bci)) {
      met.set(step.bci);
      pending[pendingCount++] = step;
    }
  }

  private Step stepAt(int bci) {
    Step step = steps[Unreadable.within(bci, 0, steps.length - 1L)];
    if (step == null) {
      throw new Unreadable();
    }
    return step;
  }
}
