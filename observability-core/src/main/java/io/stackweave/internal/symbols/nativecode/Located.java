package io.stackweave.internal.symbols.nativecode;

import io.stackweave.internal.symbols.elf.ElfFile;

/**
 * An ELF file that is known to belong to a module.
 *
 * @param where its path; inside a jar, {@code app.jar!/lib/inner.jar!/libfoo.so}
 */
record Located(ElfFile elf, String where) {}
