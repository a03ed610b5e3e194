package io.stackweave.internal.heap.graph;

/**
 * A class of objects. Classes of one name are one type, whatever their loaders.
 *
 * @param name as source code spells it
 */
public record Type(String name, Kind kind) {
  public enum Kind {
    PLAIN,
    STRING,
    COLLECTION,
    /** A node, or a table of nodes, inside one of the JDK's collections. */
    NODE,
    OBJECT_ARRAY,
    PRIMITIVE_ARRAY
  }
}
