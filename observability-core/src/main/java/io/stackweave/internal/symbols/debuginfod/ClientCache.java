package io.stackweave.internal.symbols.debuginfod;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** The folder in which elfutils' client keeps what it has fetched. */
public record ClientCache(Path folder) {
  public static ClientCache of(Map<String, String> environment) {
    String chosen = environment.getOrDefault("DEBUGINFOD_CACHE_PATH", "");
    if (!chosen.isEmpty()) {
      return new ClientCache(Path.of(chosen));
    }
    Path home = Path.of(environment.getOrDefault("HOME", System.getProperty("user.home", "/")));
    Path former = home.resolve(".debuginfod_client_cache");
    String caches = environment.getOrDefault("XDG_CACHE_HOME", "");
    return new ClientCache(
        Files.isDirectory(former)
            ? former
            : (caches.isEmpty() ? home.resolve(".cache") : Path.of(caches))
                .resolve("debuginfod_client"));
  }

  /** An empty file there is that client's note of a miss. */
  public Path fileOf(String buildId) {
    return folder.resolve(buildId).resolve("debuginfo");
  }
}
