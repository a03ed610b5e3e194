/** Turns physical frames into source frames, inlined ones too. */
@NullMarked
package io.stackweave.internal.symbols;

import org.jspecify.annotations.NullMarked;
