package io.stackweave.internal.probe;

import io.stackweave.Settings;
import io.stackweave.internal.arch.Architecture;
import io.stackweave.internal.arch.all.Architectures;
import io.stackweave.internal.probe.jna.NativeLinker;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds and loads the two native libraries: the probe, and JNA's own. */
public final class NativeFiles {
  /** The name of the probe's file, and the one by which the loader knows it. */
  public static final String PROBE = "libstackweave-probe.so";

  private static final String DISPATCH = "libjnidispatch.so";
  private static final String PROBE_FOLDER = "/io/stackweave/";
  private static final String DISPATCH_FOLDER = "/com/sun/jna/";
  private static final String JNA_PATH = "jna.boot.library.path";
  static final String CURE =
      " Run \"java -jar stackweave-agent.jar extract DIR\" ahead of time, in a folder that allows"
          + " execution, and set native-dir to it.";

  private NativeFiles() {}

  /** Writes the libraries into a folder that the {@code native-dir} setting can then name. */
  public static List<Path> extract(Path directory) throws IOException {
    Architecture architecture = Architectures.ofThisProcess();
    Files.createDirectories(directory);
    return List.of(
        copy(PROBE_FOLDER, architecture, PROBE, directory),
        copy(DISPATCH_FOLDER, architecture, DISPATCH, directory));
  }

  /** The probe's file, for another process on this machine. */
  public static byte[] probe() throws IOException {
    try (InputStream in = resource(PROBE_FOLDER, Architectures.ofThisProcess(), PROBE)) {
      return in.readAllBytes();
    }
  }

  /** Returns the process's one probe, which another class loader may have loaded. */
  static NativeLinker.Library open(Settings settings, Architecture architecture) {
    Optional<Path> directory =
        settings.text("native-dir").map(name -> Path.of(name).toAbsolutePath());
    if (directory.isPresent() && !Files.isRegularFile(directory.get().resolve(PROBE))) {
      throw new IllegalStateException(
          "native-dir is " + directory.get() + ", which has no " + PROBE + "." + CURE);
    }
    try {
      startJna(directory.orElse(null));
      if (NativeLinker.get().isLoaded(PROBE)) {
        return NativeLinker.get().open(PROBE, true);
      }
      return directory.isPresent()
          ? NativeLinker.get().open(directory.get().resolve(PROBE).toString(), false)
          : unpackAndOpen(architecture);
    } catch (IOException | LinkageError | IllegalCallerException e) {
      throw new IllegalStateException(LinkFailure.explain(e), e);
    }
  }

  /** JNA looks for its library only where a system property says, so that is set for the moment. */
  private static void startJna(@Nullable Path directory) {
    boolean redirect = directory != null && System.getProperty(JNA_PATH) == null;
    if (redirect) {
      System.setProperty(JNA_PATH, String.valueOf(directory));
    }
    try {
      NativeLinker.get().start();
    } finally {
      if (redirect) {
        System.clearProperty(JNA_PATH);
      }
    }
  }

  private static NativeLinker.Library unpackAndOpen(Architecture architecture) throws IOException {
    Path directory = Files.createTempDirectory("stackweave");
    try {
      return NativeLinker.get()
          .open(copy(PROBE_FOLDER, architecture, PROBE, directory).toString(), false);
    } finally {
      Files.deleteIfExists(directory.resolve(PROBE));
      Files.delete(directory);
    }
  }

  /** Replaces the file by a rename, since a running JVM may have the old one mapped. */
  private static Path copy(String folder, Architecture architecture, String name, Path directory)
      throws IOException {
    Path partial = directory.resolve(name + ".part");
    try (InputStream in = resource(folder, architecture, name)) {
      Files.copy(in, partial, StandardCopyOption.REPLACE_EXISTING);
      return Files.move(partial, directory.resolve(name), StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(partial);
    }
  }

  private static InputStream resource(String folder, Architecture architecture, String name) {
    InputStream in =
        NativeFiles.class.getResourceAsStream(folder + "linux-" + architecture.name() + "/" + name);
    if (in == null) {
      throw new IllegalStateException(
          "This build of Stackweave lacks "
              + name
              + " for "
              + architecture.name()
              + ". Build it on that processor, or on a machine that has a cross-compiler for it.");
    }
    return in;
  }
}
