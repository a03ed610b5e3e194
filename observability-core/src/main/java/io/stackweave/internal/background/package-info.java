/** Stackweave's own threads: their clock, their failures, and when they try again. */
@NullMarked
package io.stackweave.internal.background;

import org.jspecify.annotations.NullMarked;
