/** Freezes a copy of a running JVM, and keeps that copy from harming it. */
@NullMarked
package io.stackweave.internal.heap.copy;

import org.jspecify.annotations.NullMarked;
