/** Compares two captures of one event. */
@NullMarked
package io.stackweave.internal.output.diff;

import org.jspecify.annotations.NullMarked;
