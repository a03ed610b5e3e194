/** The variables in a copy of a stack, and the objects that they lead to. */
@NullMarked
package io.stackweave.internal.values.frames;

import org.jspecify.annotations.NullMarked;
