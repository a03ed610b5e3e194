package io.stackweave.internal.store;

import io.stackweave.Settings;
import io.stackweave.internal.background.Daemons;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.probe.Probe;
import io.stackweave.internal.symbols.nativecode.NativeSymbols;
import io.stackweave.internal.target.LoadedModule;
import io.stackweave.internal.walker.stack.Place;
import io.stackweave.internal.walker.stack.Walk;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Names another process's native frames, in a command that ends soon and can spare its heap. */
public final class CommandNaming implements Naming {
  private static final String SYMBOLS_PATH = "symbols.path";
  private static final String DEBUG_FILES = "usr/lib/debug";
  private static final Duration ALL_THE_TIME = Duration.ofDays(1);

  private final NativeSymbols symbols;
  private final Duration budget;
  private final Set<Long> opened = new HashSet<>();
  private final ExecutorService opener =
      Executors.newSingleThreadExecutor(body -> Daemons.create("stackweave-symbols", body));
  private final Place.NativeNames opening = this::openLater;

  /**
   * @param root stands for the root of that process's file system
   * @param allLines whether to wait for large debug files
   */
  public CommandNaming(
      Settings settings, Path root, Function<String, Path> locator, boolean allLines) {
    // Our own debug files come first, since they outlive a container. Build ids tell which fit.
    String folders = "/" + DEBUG_FILES + ":" + root.resolve(DEBUG_FILES);
    symbols =
        NativeSymbols.ofCommand(
            settings.with(SYMBOLS_PATH, settings.text(SYMBOLS_PATH).orElse(folders)),
            Probe.load(settings)::demangle,
            locator,
            root.resolveSibling("fd"),
            allLines);
    budget = allLines ? ALL_THE_TIME : OwnNaming.BUDGET;
  }

  @Override
  public NativeSymbols symbols() {
    return symbols;
  }

  /** Opens the files of a stack's modules now, since a container's are gone once it has ended. */
  @Override
  public void expect(Walk walk) {
    for (int frame = 0; frame < walk.size(); frame++) {
      walk.place(frame).frames(opening);
    }
  }

  @Override
  public Place.NativeNames names() {
    // A batch goes without the lines of a file that the opener is still reading.
    CompletableFuture.runAsync(() -> {}, opener)
        .completeOnTimeout(null, budget.toMillis(), TimeUnit.MILLISECONDS)
        .join();
    NativeSymbols.Batch batch = symbols.batchWithoutBacklog(budget);
    return new Place.NativeNames() {
      @Override
      public List<Frame> frames(LoadedModule module, long address, long functionStart) {
        return batch.frames(module, address, functionStart);
      }

      @Override
      public List<String> notes() {
        List<String> modules = batch.withoutLines();
        List<String> notes = new ArrayList<>(symbols.fetchNotes());
        if (!modules.isEmpty()) {
          notes.add(
              "Some frames of "
                  + String.join(", ", modules)
                  + " have only their function's name, because the debug file takes seconds to"
                  + " read. To get their lines and inlined functions, add --all-lines.");
        }
        return notes;
      }
    };
  }

  @Override
  public void close() {
    opener.shutdownNow();
    symbols.close();
  }

  private List<Frame> openLater(LoadedModule module, long address, long start) {
    if (opened.add(module.serial())) {
      opener.execute(() -> symbols.batchWithoutBacklog(budget).frames(module, address, start));
    }
    return List.of();
  }
}
