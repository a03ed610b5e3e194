/** Folds millions of dominators into a tree that a person can read, and finds its holders. */
@NullMarked
package io.stackweave.internal.heap.fold;

import org.jspecify.annotations.NullMarked;
