/** The threads of another JVM or of a core file, read in its heap while objects move. */
@NullMarked
package io.stackweave.internal.javathreads.heap;

import org.jspecify.annotations.NullMarked;
