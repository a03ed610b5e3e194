/** Chooses a format, writes a recording in it, and puts the result in memory or in a file. */
@NullMarked
package io.stackweave.internal.output;

import org.jspecify.annotations.NullMarked;
