/** One stack from each thread, and the holders of the locks that they wait for. */
@NullMarked
package io.stackweave.internal.sampling.snapshot;

import org.jspecify.annotations.NullMarked;
