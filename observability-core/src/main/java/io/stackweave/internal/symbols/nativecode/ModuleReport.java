package io.stackweave.internal.symbols.nativecode;

/**
 * Where a module's names come from.
 *
 * @param source such as {@code .symtab} or a debug file's path
 * @param problem one line on a file that was refused or is damaged, or empty
 */
public record ModuleReport(
    String name, String path, String buildId, String source, String problem) {}
