package io.stackweave.internal.target;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The file system as another process sees it, which differs in a container. */
public record ProcessRoot(long pid) {
  public Path path() {
    return Path.of("/proc/" + pid + "/root");
  }

  /**
   * Where we find the file that it knows by an absolute path. If that is a file of ours too, it is
   * our path, which outlives the process.
   */
  public Path locate(String path) {
    Path ours = Path.of(path);
    Path theirs = Path.of(path() + path);
    try {
      return !Files.exists(theirs) || Files.isSameFile(ours, theirs) ? ours : theirs;
    } catch (IOException onlyTheirs) {
      return theirs;
    }
  }
}
