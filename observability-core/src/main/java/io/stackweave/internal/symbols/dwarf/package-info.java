/** Finds the file, line and inlined calls of an address in DWARF 2 to 5. */
@NullMarked
package io.stackweave.internal.symbols.dwarf;

import org.jspecify.annotations.NullMarked;
