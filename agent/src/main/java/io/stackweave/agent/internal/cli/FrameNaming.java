package io.stackweave.agent.internal.cli;

import io.stackweave.Settings;
import io.stackweave.agent.internal.control.LinuxProcess;
import io.stackweave.agent.internal.control.NamingAnswer;
import io.stackweave.agent.internal.control.NamingQuestion;
import io.stackweave.agent.internal.control.NamingQuestion.Addresses;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.probe.Probe;
import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.symbols.bytes.FileBytes;
import io.stackweave.internal.symbols.elf.ElfFile;
import io.stackweave.internal.symbols.nativecode.NativeSymbols;
import io.stackweave.internal.target.CodeMapping;
import io.stackweave.internal.target.LoadedModule;
import io.stackweave.walker.ProcessMemory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Names the native frames of a JVM's capture in this process, which spares that JVM the symbol
 * tables and debug files. A module that only that JVM can find, as in one of its jars, is left to
 * it.
 */
final class FrameNaming {
  /** The CPU time that lines may take, as inside a JVM. */
  private static final Duration BUDGET = Duration.ofMillis(1500);

  private static final Duration ALL_THE_TIME = Duration.ofDays(1);
  private static final String SYSTEM_DEBUG_FILES = "/usr/lib/debug";

  /** Every stack begins in these. */
  private static final List<String> ALWAYS_SEEN = List.of("/libjvm.so", "/libc.so.6");

  private final LinuxProcess process;
  private final Duration budget;
  private final Map<String, LoadedModule> modules = new HashMap<>();
  private @Nullable NativeSymbols symbols;
  private String symbolsPath = "";

  FrameNaming(LinuxProcess process, boolean allLines) {
    this.process = process;
    budget = allLines ? ALL_THE_TIME : BUDGET;
  }

  /** Does, while the JVM samples, the part of the work that is the same for every capture. */
  synchronized void prepare() {
    try {
      NativeSymbols.Batch batch = symbols("").batchWithoutBacklog(BUDGET);
      for (String path : process.libraries()) {
        if (ALWAYS_SEEN.stream().anyMatch(path::endsWith)) {
          try (FileBytes file = FileBytes.open(process.resolve(path))) {
            ElfFile elf = new ElfFile(file);
            long code = elf.section(".text").map(text -> text.offset()).orElse(0L);
            batch.frames(module(path, elf.buildId(), 0, new byte[0]), code, 0);
          }
        }
      }
    } catch (BadFileException | IllegalStateException unprepared) {
      // The answer meets the same trouble, and leaves the work to the JVM.
    }
  }

  synchronized NamingAnswer answer(NamingQuestion question) {
    NativeSymbols names;
    try {
      names = symbols(question.symbolsPath());
    } catch (IllegalStateException noDemangler) {
      return new NamingAnswer(Collections.nCopies(question.modules().size(), List.of()), List.of());
    }
    NativeSymbols.Batch batch = names.batchWithoutBacklog(budget);
    List<String> mapped = process.libraries();
    List<List<List<Frame>>> frames = new ArrayList<>();
    for (Addresses asked : question.modules()) {
      frames.add(isWithinReach(asked, mapped) ? name(asked, names, batch) : List.of());
    }
    List<String> unfinished = batch.withoutLines();
    return new NamingAnswer(
        frames,
        unfinished.isEmpty()
            ? List.of()
            : List.of(
                "Some frames of "
                    + String.join(", ", unfinished)
                    + " have only their function's name, because the debug file takes seconds to"
                    + " read. To get their lines and inlined functions, add --all-lines."));
  }

  /**
   * Only what the JVM has mapped: this command may be root's, and must not read any file for it.
   */
  private boolean isWithinReach(Addresses asked, List<String> mapped) {
    if (asked.image().length > 0) {
      return asked.path().equals("[vdso]");
    }
    return mapped.contains(asked.path())
        && (!asked.buildId().isEmpty() || isOfTheJdk(asked.path(), mapped))
        && !(NativeSymbols.mayComeFromJar(asked.path())
            && Files.exists(process.resolve(asked.path())));
  }

  /** The JDK's own libraries are never unloaded, so an inode does as well as a build id. */
  private static boolean isOfTheJdk(String path, List<String> mapped) {
    for (String library : mapped) {
      int homeEnd = library.endsWith("/libjvm.so") ? library.lastIndexOf("/lib/") : -1;
      if (homeEnd > 0 && path.startsWith(library.substring(0, homeEnd + 1))) {
        return true;
      }
    }
    return false;
  }

  /** Of the file that is mapped; 0 if none is. */
  private long inodeOf(String path) {
    for (CodeMapping mapping : CodeMapping.parse(process.optional("maps").lines().toList())) {
      if (mapping.path().equals(path)) {
        return mapping.inode();
      }
    }
    return 0;
  }

  private List<List<Frame>> name(Addresses asked, NativeSymbols names, NativeSymbols.Batch batch) {
    LoadedModule module = module(asked.path(), asked.buildId(), asked.origin(), asked.image());
    List<List<Frame>> frames = new ArrayList<>();
    for (int pair = 0; pair < asked.pairs().length; pair += 2) {
      frames.add(batch.frames(module, asked.pairs()[pair], asked.pairs()[pair + 1]));
    }
    return names.hasNames(module) ? frames : List.of();
  }

  /** As if loaded at its link-time addresses. */
  private LoadedModule module(String path, String buildId, long origin, byte[] image) {
    ProcessMemory memory =
        (address, into, offset, length) -> {
          boolean inside = address >= origin && address - origin <= image.length - length;
          if (inside) {
            System.arraycopy(image, (int) (address - origin), into, offset, length);
          }
          return inside;
        };
    return modules.computeIfAbsent(
        path + " " + buildId + " " + origin,
        unused ->
            new LoadedModule(
                modules.size() + 1,
                path,
                buildId.isEmpty() ? inodeOf(path) : 0,
                origin,
                0,
                0,
                0,
                0,
                buildId,
                memory));
  }

  /** With the debug files that the JVM would find. */
  private NativeSymbols symbols(String wantedPath) {
    if (symbols == null || !symbolsPath.equals(wantedPath)) {
      symbolsPath = wantedPath;
      String roots =
          Stream.of(
                  (wantedPath.isEmpty() ? SYSTEM_DEBUG_FILES : wantedPath).split("[:,\\r\\n]", -1))
              .map(String::strip)
              .filter(root -> !root.isEmpty())
              .map(root -> locate(root).toString())
              .collect(Collectors.joining(":"));
      symbols =
          new NativeSymbols(
              Settings.empty().with("symbols.path", roots),
              NativeSymbols.cacheBytesOfACommand(),
              Probe.load(Settings.fromEnvironment())::demangle,
              this::locate);
    }
    return symbols;
  }

  private Path locate(String path) {
    if (path.startsWith("[")) {
      return Path.of(path);
    }
    return path.startsWith("/") ? process.resolve(path) : process.file("cwd").resolve(path);
  }
}
