/** This process as the walker and the symbol lookups see it: memory and loaded modules. */
@NullMarked
package io.stackweave.internal.target;

import org.jspecify.annotations.NullMarked;
