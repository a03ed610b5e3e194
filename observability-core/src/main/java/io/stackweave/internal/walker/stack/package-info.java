/** A walked stack, and the shapes that it is given for a reader. */
@NullMarked
package io.stackweave.internal.walker.stack;

import org.jspecify.annotations.NullMarked;
