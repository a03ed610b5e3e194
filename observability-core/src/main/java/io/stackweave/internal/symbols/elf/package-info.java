/** Reads ELF files and images: segments, sections, notes and symbol tables. */
@NullMarked
package io.stackweave.internal.symbols.elf;

import org.jspecify.annotations.NullMarked;
