/** Large arrays in mapped files, so that a graph of any size takes none of our own heap. */
@NullMarked
package io.stackweave.internal.heap.scratch;

import org.jspecify.annotations.NullMarked;
