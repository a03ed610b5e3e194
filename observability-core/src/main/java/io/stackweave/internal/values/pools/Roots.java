package io.stackweave.internal.values.pools;

import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.values.frames.Fields;
import io.stackweave.internal.values.frames.HeapLook;
import io.stackweave.internal.values.frames.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The references in one thread's frames, innermost first.
 *
 * @param copiedIn the stretch in which they were copied
 */
record Roots(List<Variable> pointers, long copiedIn, BooleanSupplier standsStill) {
  private static final String THREAD = "java.lang.Thread";

  /** Null if they may have moved. For use within {@link HeapLook#read}. */
  @Nullable List<Long> objects(HeapLook look) {
    List<Long> objects = new ArrayList<>();
    for (Variable pointer : pointers) {
      try {
        objects.add(look.likelyObjectOf(pointer, copiedIn));
      } catch (Unreadable moved) {
        return null;
      }
    }
    return pointers.isEmpty() || look.isIn(copiedIn) || standsStill.getAsBoolean() ? objects : null;
  }

  /** The first of some objects that is of a class; or 0. */
  static long firstOf(String className, List<Long> objects, Fields fields) {
    return objects.stream().filter(one -> isA(one, className, fields)).findFirst().orElse(0L);
  }

  /** A virtual thread's object is in its own outermost frames. Returns 0 if it is in none. */
  static long threadAmong(List<Long> objects, long id, Fields fields) {
    for (long object : objects) {
      if (isA(object, THREAD, fields)
          && fields.memory().word(fields.heap().expect(object, THREAD).field("tid")) == id) {
        return object;
      }
    }
    return 0;
  }

  /** Frameworks keep a transaction's connection in one. */
  static List<Long> threadLocals(long thread, Fields fields) {
    List<Long> values = new ArrayList<>();
    try {
      long map = thread == 0 ? 0 : fields.heap().field(thread, THREAD, "threadLocals");
      for (long entry : Elements.ofArray(fields, fields.object(map, "table"))) {
        values.add(fields.object(entry, "value"));
      }
    } catch (Unreadable beingRebuilt) {
      // Its frames still count.
    }
    return values;
  }

  private static boolean isA(long object, String className, Fields fields) {
    try {
      return fields.objects().isA(object, className);
    } catch (Unreadable noObject) {
      return false;
    }
  }
}
