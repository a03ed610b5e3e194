package io.stackweave.internal.hotspot.heap;

/**
 * A field, as its class declares it.
 *
 * @param descriptor its type as a class file spells it, such as {@code J} or {@code [B}
 * @param offset where it lies in an object or, if it is static, in its {@code java.lang.Class}
 */
public record DeclaredField(String name, String descriptor, int offset, boolean isStatic) {
  public boolean isReference() {
    return descriptor.charAt(0) == 'L' || descriptor.charAt(0) == '[';
  }
}
