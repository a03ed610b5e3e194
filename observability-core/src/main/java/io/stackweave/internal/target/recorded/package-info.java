/** Recordings of what a few walks read, so that they replay with no JVM to profile. */
@NullMarked
package io.stackweave.internal.target.recorded;

import org.jspecify.annotations.NullMarked;
