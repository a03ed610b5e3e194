package io.stackweave.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * The {@code PATH} of a test's children: the programs that every machine has after set-up, and
 * those that this test or its class asked {@link Oracles} for. A test that uses a tool without
 * asking therefore fails everywhere, and not only on a machine that lacks the tool.
 */
public final class Toolbox
    implements BeforeAllCallback, BeforeEachCallback, AfterEachCallback, AfterAllCallback {
  /** Debian's essential packages, and what scripts/lib/setup.sh installs. */
  private static final String EVERYWHERE =
      """
      [ ar as awk basename bash cat cc chmod chown cmp cp curl cut date dd diff dirname du echo env
      expr false find g++ gcc getconf grep gzip head id ld ldd ln ls make mkdir mkfifo mktemp mount
      mv mvn nice nm nproc objcopy objdump printf pwd readelf readlink realpath rm rmdir sed seq sh
      sha256sum sleep sort stat strip tail tar tee test timeout touch tr true truncate uname uniq wc
      which xargs
      """;

  /** Folders of links: one for the basic programs, then one for each open class and test. */
  private static final Deque<Path> FOLDERS = new ArrayDeque<>();

  @Override
  public void beforeAll(ExtensionContext context) throws IOException {
    open();
  }

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    open();
  }

  @Override
  public void afterEach(ExtensionContext context) {
    close();
  }

  @Override
  public void afterAll(ExtensionContext context) {
    close();
  }

  /** Empty outside a test, as in a benchmark, where nothing is hidden. */
  static synchronized Optional<String> path() {
    return FOLDERS.isEmpty()
        ? Optional.empty()
        : Optional.of(
            FOLDERS.stream().map(Path::toString).collect(Collectors.joining(":"))
                + ":"
                + Path.of(System.getProperty("java.home"), "bin"));
  }

  static synchronized void grant(Path program) {
    if (!FOLDERS.isEmpty()) {
      Path link = FOLDERS.getLast().resolve(program.getFileName());
      try {
        if (!Files.isSymbolicLink(link)) {
          Files.createSymbolicLink(link, program).toFile().deleteOnExit();
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private static synchronized void open() throws IOException {
    if (FOLDERS.isEmpty()) {
      FOLDERS.add(newFolder());
      for (String name : List.of(EVERYWHERE.strip().split("\\s+"))) {
        Oracles.find(name, System.getenv("PATH")).ifPresent(Toolbox::grant);
      }
    }
    FOLDERS.add(newFolder());
  }

  private static synchronized void close() {
    FOLDERS.removeLast();
  }

  /** Some children run as another user. */
  private static Path newFolder() throws IOException {
    Path folder = Files.createTempDirectory("stackweave-tools");
    folder.toFile().deleteOnExit();
    return Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
  }
}
