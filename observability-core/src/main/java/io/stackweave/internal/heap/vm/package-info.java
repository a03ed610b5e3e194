/** Reads a heap from a JVM's memory that does not change: a frozen copy's, or a core file's. */
@NullMarked
package io.stackweave.internal.heap.vm;

import org.jspecify.annotations.NullMarked;
