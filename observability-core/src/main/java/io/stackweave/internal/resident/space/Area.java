package io.stackweave.internal.resident.space;

/**
 * One of the kernel's mappings. It joins neighbours that are alike, so one may have many owners.
 *
 * @param path of its file, a name such as {@code [heap]}, or empty
 * @param distinct of the resident bytes, the share that remains if a page that is mapped several
 *     times counts once
 */
public record Area(
    Range range, boolean writable, boolean executable, String path, long resident, long distinct) {

  public boolean isFile() {
    return path.startsWith("/") && !path.startsWith("/anon_hugepage");
  }

  public boolean isAnonymous() {
    return !isFile() && !path.startsWith("[v") && !path.equals("[stack]");
  }

  public String fileName() {
    return path.substring(path.lastIndexOf('/') + 1);
  }
}
