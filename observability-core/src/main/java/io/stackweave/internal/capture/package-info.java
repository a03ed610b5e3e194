/** Runs captures: drives the probe, feeds the walker, and keeps the results. */
@NullMarked
package io.stackweave.internal.capture;

import org.jspecify.annotations.NullMarked;
