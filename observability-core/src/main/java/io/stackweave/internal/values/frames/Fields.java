package io.stackweave.internal.values.frames;

import io.stackweave.internal.hotspot.heap.AnyObjects;
import io.stackweave.internal.hotspot.heap.JavaHeap;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.Arrays;
import java.util.function.Function;

/**
 * Reads by paths of fields, as tables of libraries give them: {@code config.size}. A bar divides
 * the paths of different versions, and the first that can be followed counts. If none can, a method
 * throws {@link Unreadable}.
 */
public record Fields(JavaHeap heap, AnyObjects objects, Memory memory) {
  /** The empty path leads to the object itself. 0 stands for null. */
  public long object(long object, String paths) {
    return first(paths, steps -> objects.follow(object, steps));
  }

  public long number(long object, String paths) {
    return first(paths, steps -> objects.number(ownerOf(object, steps), steps[steps.length - 1]));
  }

  /** A whole number, a string or the name of an enum's constant. Null reads as empty. */
  public String word(long object, String paths) {
    return first(paths, steps -> wordIn(ownerOf(object, steps), steps[steps.length - 1]));
  }

  private String wordIn(long owner, String field) {
    if (!objects.field(owner, field).isReference()) {
      return Long.toString(objects.number(owner, field));
    }
    long value = objects.follow(owner, field);
    long text = objects.isA(value, "java.lang.Enum") ? objects.follow(value, "name") : value;
    return text == 0 ? "" : heap.text(text);
  }

  private long ownerOf(long object, String[] steps) {
    long owner = objects.follow(object, Arrays.copyOf(steps, steps.length - 1));
    if (owner == 0) {
      throw new Unreadable();
    }
    return owner;
  }

  private static <T> T first(String paths, Function<String[], T> reader) {
    String[] versions = paths.split("\\|", -1);
    for (int i = 0; ; i++) {
      try {
        return reader.apply(versions[i].isEmpty() ? new String[0] : versions[i].split("\\.", -1));
      } catch (Unreadable anotherVersion) {
        if (i == versions.length - 1) {
          throw anotherVersion;
        }
      }
    }
  }
}
