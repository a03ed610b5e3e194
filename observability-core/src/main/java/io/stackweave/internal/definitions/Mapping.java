package io.stackweave.internal.definitions;

/**
 * A native module's code in memory.
 *
 * @param name stable across processes, such as {@code libc.so.6}
 * @param path as the process mapped it
 * @param buildId the GNU build id in hexadecimal, or empty
 * @param start the first address of the executable segment
 * @param limit the address after its last
 * @param fileOffset where that segment starts in the file
 */
public record Mapping(
    String name,
    String path,
    String buildId,
    FileHash hash,
    long start,
    long limit,
    long fileOffset) {
  public Mapping(
      String name,
      String path,
      String buildId,
      String fileHash,
      long start,
      long limit,
      long fileOffset) {
    this(name, path, buildId, FileHash.of(fileHash), start, limit, fileOffset);
  }

  /** OpenTelemetry's head-tail-length hash in hexadecimal, or empty. */
  public String fileHash() {
    return hash.toString();
  }
}
