/** The kernel's counters, and its part of a stack. */
@NullMarked
package io.stackweave.internal.sampling.kernel;

import org.jspecify.annotations.NullMarked;
