/** A JVM as the walker and the symbol lookups see it: memory, modules, and copies of stacks. */
@NullMarked
package io.stackweave.internal.target;

import org.jspecify.annotations.NullMarked;
