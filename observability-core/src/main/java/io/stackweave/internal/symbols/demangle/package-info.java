/** Turns C++ and Rust symbols into the names that people write. */
@NullMarked
package io.stackweave.internal.symbols.demangle;

import org.jspecify.annotations.NullMarked;
