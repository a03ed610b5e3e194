/** What a capture of retained sizes says besides its stacks, and the names of its frames. */
@NullMarked
package io.stackweave.internal.output.heap;

import org.jspecify.annotations.NullMarked;
