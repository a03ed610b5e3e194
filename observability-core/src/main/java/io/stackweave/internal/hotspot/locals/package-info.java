/** Where a Java frame keeps its variables, by its method's bytecode and the JIT's tables. */
@NullMarked
package io.stackweave.internal.hotspot.locals;

import org.jspecify.annotations.NullMarked;
