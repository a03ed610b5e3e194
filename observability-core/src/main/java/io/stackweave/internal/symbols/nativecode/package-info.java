/** Chooses each native module's best source of symbols, and caches what it says. */
@NullMarked
package io.stackweave.internal.symbols.nativecode;

import org.jspecify.annotations.NullMarked;
