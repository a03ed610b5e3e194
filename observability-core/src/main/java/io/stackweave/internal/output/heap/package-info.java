/** What a capture of retained sizes says besides its stacks, and its report. */
@NullMarked
package io.stackweave.internal.output.heap;

import org.jspecify.annotations.NullMarked;
