/** Cuts a recording down to a range of time, some threads, a trace or a function. */
@NullMarked
package io.stackweave.internal.output.slice;

import org.jspecify.annotations.NullMarked;
