/** The graph of reachable objects and its dominators, whatever the source. */
@NullMarked
package io.stackweave.internal.heap.graph;

import org.jspecify.annotations.NullMarked;
