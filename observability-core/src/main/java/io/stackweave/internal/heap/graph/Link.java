package io.stackweave.internal.heap.graph;

import java.util.List;

/**
 * How one object refers to another, or what makes it a root.
 *
 * @param name its frame, such as {@code pkg.Class.field}; empty if it has none
 */
public record Link(Kind kind, String name) {
  public enum Kind {
    FIELD,
    STATIC,
    /** An array's element, or a field inside one of the JDK's collections. */
    ELEMENT,
    /** A thread, a JNI reference, or something else that the VM holds. */
    ROOT,
    /** The root of a class that is never unloaded. */
    LASTING_CLASS,
    /** A root in a thread's stack. */
    LOCAL,
    SOFT,
    FINALIZER,
    /** Keeps nothing. */
    WEAK,
    /** From an entry of a thread's map to its {@code ThreadLocal}. It keeps nothing. */
    THREAD_LOCAL_KEY
  }

  /** A root's name has a frame on each line. */
  public List<String> frames() {
    return name.isEmpty() ? List.of() : List.of(name.split("\n", -1));
  }
}
