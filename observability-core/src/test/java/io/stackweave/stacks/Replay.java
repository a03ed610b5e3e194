package io.stackweave.stacks;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.probe.LibUnwind;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Target;
import io.stackweave.internal.walker.SampleWalker;
import io.stackweave.internal.walker.stack.Place;
import io.stackweave.internal.walker.stack.Walk;
import java.util.List;
import java.util.StringJoiner;

/** A walker with empty caches, over any target. */
final class Replay {
  private static final long CACHE_BYTES = 1 << 20;

  final HotSpot vm;
  final SampleWalker walker;
  private final Target target;

  Replay(Target target) {
    this.target = target;
    Memory memory = new Memory(target.memory());
    vm = HotSpot.read(memory, target.facts(), CACHE_BYTES);
    walker =
        new SampleWalker(
            memory,
            target.facts(),
            new LibUnwind(memory, target.facts().architecture()),
            vm,
            CACHE_BYTES);
    walker.prepare();
  }

  Walk walk(Situation situation) {
    int tid =
        target.threads().stream()
            .filter(thread -> thread.name().equals(situation.toString()))
            .findFirst()
            .orElseThrow(() -> new AssertionError("Not recorded: " + situation))
            .tid();
    return walker.walk(target.copy(tid));
  }

  /**
   * A word for each source frame: the first letter of its kind, and its method, stub or gap. Native
   * frames give their module, since a recording has no symbols.
   */
  static String describe(Walk walk) {
    StringJoiner words = new StringJoiner(" ");
    for (int i = 0; i < walk.size(); i++) {
      Place place = walk.place(i);
      char kind =
          switch (place.kind()) {
            case INTERPRETED -> 'i';
            case COMPILED -> 'c';
            case DEOPTIMIZED -> 'd';
            case NATIVE -> 'n';
            case STUB, ENTRY -> 's';
            case GAP -> 'g';
          };
      for (Frame frame :
          place.frames((module, address, start) -> List.of(Frame.stub(module.path())))) {
        String name = frame.name().replaceFirst(frame.kind().isJava() ? ".*\\." : "^/.*/", "");
        words.add(kind + ":" + name.replace(' ', '_'));
      }
    }
    return words.toString();
  }
}
