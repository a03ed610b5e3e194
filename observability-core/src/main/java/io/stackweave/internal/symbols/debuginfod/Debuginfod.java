package io.stackweave.internal.symbols.debuginfod;

import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.symbols.bytes.FileBytes;
import io.stackweave.internal.symbols.elf.ElfFile;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Fills the cache from the servers in {@code DEBUGINFOD_URLS}. Only a command may have one. */
public final class Debuginfod {
  public static final String URLS = "DEBUGINFOD_URLS";

  private static final long TIMEOUT_SECONDS = 10;

  /** For all downloads together: a command waits only a minute for its result. */
  private static final Duration ALL_DOWNLOADS = Duration.ofSeconds(40);

  /** A larger file's lines would not be read in time, unless the command waits for them. */
  private static final long LARGEST_IN_A_HURRY = 64 << 20;

  private final List<String> servers = new ArrayList<>();
  private final Set<String> asked = new HashSet<>();
  private final List<String> notes = new CopyOnWriteArrayList<>();
  private final ClientCache cache;
  private final Duration timeout;
  private final long mostBytes;
  private Duration left = ALL_DOWNLOADS;

  public Debuginfod(Map<String, String> environment, boolean allLines) {
    cache = ClientCache.of(environment);
    for (String word : environment.getOrDefault(URLS, "").split("\\s+", -1)) {
      // Other words, such as ima:enforcing, are policies for elfutils' own client.
      if (!word.isEmpty() && !word.startsWith("ima:")) {
        servers.add(word.replaceFirst("/+$", ""));
      }
    }
    timeout =
        Duration.ofSeconds(
            Math.min(
                ALL_DOWNLOADS.toSeconds(),
                limit(environment, "DEBUGINFOD_TIMEOUT", TIMEOUT_SECONDS)));
    mostBytes =
        limit(environment, "DEBUGINFOD_MAXSIZE", allLines ? Long.MAX_VALUE : LARGEST_IN_A_HURRY);
  }

  /**
   * Asks each server in turn, and each id once. True if the cache now has a file that passed the
   * check, which throws a {@link BadFileException} for another build's.
   */
  public synchronized boolean fetch(String buildId, String library, Consumer<ElfFile> check) {
    if (servers.isEmpty() || !asked.add(buildId)) {
      return false;
    }
    try {
      Files.createDirectories(cache.folder());
      Path draft = Files.createTempFile(cache.folder(), buildId, ".part");
      draft.toFile().deleteOnExit();
      try {
        for (String server : List.copyOf(servers)) {
          Files.write(draft, new byte[0]);
          if (fetchFrom(server, buildId, library, draft, check)) {
            Path file = cache.fileOf(buildId);
            Files.createDirectories(file.getParent());
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            return true;
          }
        }
      } finally {
        Files.deleteIfExists(draft);
      }
    } catch (IOException e) {
      servers.clear();
      notes.add(
          "Debug files were not fetched, since "
              + cache.folder()
              + " cannot be written. Set DEBUGINFOD_CACHE_PATH to a folder that can.");
    }
    return false;
  }

  /** What went wrong so far. That a server has no file for a library is normal, and no note. */
  public List<String> notes() {
    return List.copyOf(notes);
  }

  private boolean fetchFrom(
      String server, String buildId, String library, Path draft, Consumer<ElfFile> check) {
    if (left.isNegative()) {
      return false;
    }
    String failure =
        "The debug file of "
            + library
            + " did not come from "
            + server.replaceFirst("(^|//)[^/]*@", "$1")
            + ": ";
    long start = System.nanoTime();
    try {
      long room = Math.min(mostBytes, draft.toFile().getUsableSpace() / 2);
      if (!new Download(addressOf(server, buildId), draft, room).run(timeout, left)) {
        return false;
      }
      try (FileBytes file = FileBytes.open(draft)) {
        check.accept(new ElfFile(file));
      }
      return true;
    } catch (Download.Refused | BadFileException e) {
      notes.add(failure + e.getMessage() + ".");
    } catch (IOException e) {
      servers.remove(server);
      boolean explained = e instanceof SocketTimeoutException || e.getClass() == IOException.class;
      notes.add(failure + (explained ? e.getMessage() : e) + ". That server was not asked again.");
    } finally {
      left = left.minusNanos(System.nanoTime() - start);
    }
    return false;
  }

  private static URI addressOf(String server, String buildId) throws IOException {
    try {
      URI address = URI.create(server + "/buildid/" + buildId + "/debuginfo");
      if (server.matches("(?i)https?://.*") && address.getRawAuthority() != null) {
        return address;
      }
    } catch (IllegalArgumentException notAnAddress) {
      // Its message would quote a password.
    }
    throw new IOException(URLS + " takes http and https addresses, separated by spaces");
  }

  /** As for elfutils, 0 or less is no limit. */
  private long limit(Map<String, String> environment, String name, long otherwise) {
    String value = environment.getOrDefault(name, "").strip();
    try {
      long number = value.isEmpty() ? otherwise : Long.parseLong(value);
      return number > 0 ? number : Long.MAX_VALUE;
    } catch (NumberFormatException e) {
      if (!servers.isEmpty()) {
        notes.add(name + " was ignored, since it is not a whole number.");
      }
      return otherwise;
    }
  }
}
