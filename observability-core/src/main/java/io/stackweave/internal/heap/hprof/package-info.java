/** Reads a heap from an HPROF file, which may be cut short or damaged, and is not trusted. */
@NullMarked
package io.stackweave.internal.heap.hprof;

import org.jspecify.annotations.NullMarked;
