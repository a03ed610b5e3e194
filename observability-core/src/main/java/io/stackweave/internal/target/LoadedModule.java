package io.stackweave.internal.target;

import io.stackweave.walker.ProcessMemory;

/**
 * An ELF image, as it was when a stack first passed through it. It may have been unloaded since.
 *
 * @param serial unique to this load: a library that is loaded again gets another
 * @param path from the process's maps, without the mark of deletion; {@code [vdso]} for the vDSO
 * @param inode of the mapped file, or 0
 * @param base the address of the ELF header
 * @param bias what is added to a link-time address to give the address in memory
 * @param codeStart the first address of the executable segment
 * @param codeLimit the address after its last
 * @param codeFileOffset where that segment starts in the file
 * @param buildId the GNU build id in hexadecimal, read from memory, or empty
 * @param image the module's memory, by its addresses in the process. Reads fail once another module
 *     may have taken them.
 */
public record LoadedModule(
    long serial,
    String path,
    long inode,
    long base,
    long bias,
    long codeStart,
    long codeLimit,
    long codeFileOffset,
    String buildId,
    ProcessMemory image) {}
