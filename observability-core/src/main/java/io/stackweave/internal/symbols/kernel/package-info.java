/** Names the kernel's code. */
@NullMarked
package io.stackweave.internal.symbols.kernel;

import org.jspecify.annotations.NullMarked;
