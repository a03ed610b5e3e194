package io.stackweave.agent.internal.input.crash;

import io.stackweave.Settings;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.output.analysis.Code;
import io.stackweave.internal.probe.Probe;
import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.symbols.bytes.FileBytes;
import io.stackweave.internal.symbols.elf.ElfFile;
import io.stackweave.internal.symbols.elf.Section;
import io.stackweave.internal.symbols.nativecode.NativeSymbols;
import io.stackweave.internal.target.CodeMapping;
import io.stackweave.internal.target.LoadedModule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Names a crash log's native frames from the libraries' files. The log has no build ids, and
 * another build would give wrong names. So nothing in the log may contradict a file, and something
 * must speak for it: the bytes at the pc, a function's start, its inode and age, or the user's
 * {@code --root}.
 */
final class Libraries implements AutoCloseable {
  private static final String DEBUG_FILES = "usr/lib/debug";

  /** Those that are not here, or are of another build. */
  final Set<String> missing = new TreeSet<>();

  private final CrashLog log;
  private final Optional<Path> root;
  private final List<CodeMapping> mappings = new ArrayList<>();
  private final Map<String, Optional<LoadedModule>> modules = new HashMap<>();
  private @Nullable NativeSymbols symbols;
  private long serial;

  Libraries(CrashLog log, Optional<Path> root) {
    this.log = log;
    this.root = root;
    try {
      mappings.addAll(CodeMapping.parse(log.maps));
    } catch (NumberFormatException | IndexOutOfBoundsException damaged) {
      // No library is then found, and the note says so.
    }
  }

  /** With inlined functions and lines, where the file has them. */
  List<Frame> frames(LoggedFrame logged, boolean isCaller) {
    LoadedModule module =
        logged.library().isEmpty()
            ? null
            : modules.computeIfAbsent(logged.library(), this::find).orElse(null);
    if (module == null) {
      return List.of(logged.frame());
    }
    // A caller's pc is after its call, which may have been the function's last instruction.
    List<Frame> frames = at(module, logged.offset() - (isCaller ? 1 : 0));
    return Code.isNamed(frames.get(frames.size() - 1)) ? frames : List.of(logged.frame());
  }

  List<String> notes() {
    return symbols == null ? List.of() : symbols.fetchNotes();
  }

  @Override
  public void close() {
    if (symbols != null) {
      symbols.close();
    }
  }

  private Optional<LoadedModule> find(String library) {
    List<CodeMapping> named =
        mappings.stream().filter(mapping -> isFileOf(library, mapping.path())).toList();
    // Two libraries of one name cannot be told apart in a frame.
    if (named.stream().map(CodeMapping::path).distinct().count() == 1) {
      for (CodeMapping mapping : named) {
        for (Path file : candidates(mapping.path())) {
          Optional<LoadedModule> module = open(file, library, mapping);
          if (module.isPresent()) {
            return module;
          }
        }
      }
    }
    missing.add(library);
    return Optional.empty();
  }

  /** A frame has the name that the library was loaded by, which may be a link without a version. */
  private static boolean isFileOf(String library, String path) {
    String name = path.substring(path.lastIndexOf('/') + 1);
    return name.equals(library) || name.startsWith(library + ".");
  }

  private List<Path> candidates(String path) {
    try {
      Path own = Path.of("/", path).normalize();
      return root.map(
              folder ->
                  List.of(
                      Path.of(folder.toString(), own.toString()),
                      folder.resolve(String.valueOf(own.getFileName())),
                      own))
          .orElse(List.of(own));
    } catch (InvalidPathException notAPathHere) {
      return List.of();
    }
  }

  private Optional<LoadedModule> open(Path file, String library, CodeMapping mapping) {
    if (!Files.isRegularFile(file)) {
      return Optional.empty();
    }
    try (FileBytes bytes = FileBytes.open(file)) {
      ElfFile elf = new ElfFile(bytes);
      long sameBytes = sameInstructions(bytes, mapping);
      if (sameBytes < 0 || elf.section(".text").filter(text -> lies(text, mapping)).isEmpty()) {
        return Optional.empty();
      }
      long inode = (Long) Files.getAttribute(file, "unix:ino");
      LoadedModule module =
          new LoadedModule(
              ++serial,
              file.toAbsolutePath().toString(),
              inode,
              mapping.header(),
              mapping.header(),
              mapping.start(),
              mapping.limit(),
              mapping.fileOffset(),
              elf.buildId(),
              (address, into, offset, length) -> false);
      int sameStarts = sameFunctionStarts(module, library);
      boolean untouched =
          inode == mapping.inode()
              && Files.getLastModifiedTime(file).toMillis() < log.timeMillis + 1000;
      boolean given = root.isPresent() && file.startsWith(root.get());
      return sameStarts >= 0 && (sameBytes > 0 || sameStarts > 0 || untouched || given)
          ? Optional.of(module)
          : Optional.empty();
    } catch (BadFileException | IOException unreadable) {
      return Optional.empty();
    }
  }

  private static boolean lies(Section text, CodeMapping mapping) {
    long start = mapping.header() + text.address();
    return start - mapping.start() == text.offset() - mapping.fileOffset()
        && start >= mapping.start()
        && start + text.size() <= mapping.limit();
  }

  /** How many of the log's bytes are this library's and the same in the file; -1 if any differs. */
  private long sameInstructions(FileBytes file, CodeMapping mapping) {
    long same = 0;
    for (Map.Entry<Long, Byte> code : log.instructions.entrySet()) {
      long position = code.getKey() - mapping.start() + mapping.fileOffset();
      if (code.getKey() >= mapping.start()
          && code.getKey() < mapping.limit()
          && position < file.size()) {
        if ((byte) file.at(position).u8() != code.getValue()) {
          return -1;
        }
        same++;
      }
    }
    return same;
  }

  /** Likewise for the functions that the log names. Their names may be other aliases here. */
  private int sameFunctionStarts(LoadedModule module, String library) {
    int same = 0;
    for (LoggedFrame logged : log.nativeFrames) {
      if (logged.library().equals(library) && logged.functionOffset() > 0) {
        Frame first = physical(module, logged.functionOffset());
        if (Code.isNamed(first)) {
          if (first.region().equals(physical(module, logged.functionOffset() - 1).region())) {
            return -1;
          }
          same++;
        }
      }
    }
    return same;
  }

  private Frame physical(LoadedModule module, long offset) {
    List<Frame> frames = at(module, offset);
    return frames.get(frames.size() - 1);
  }

  private List<Frame> at(LoadedModule module, long offset) {
    if (symbols == null) {
      String roots = root.map(folder -> folder.resolve(DEBUG_FILES) + ":").orElse("");
      Settings settings = Settings.fromEnvironment();
      roots += settings.text("symbols.path").orElse("/" + DEBUG_FILES);
      symbols =
          NativeSymbols.ofCommand(
              settings.with("symbols.path", roots),
              demangler(settings),
              Path::of,
              Path.of("/proc/self/fd"),
              true);
    }
    return symbols.frames(module, module.base() + offset, 0);
  }

  private static UnaryOperator<String> demangler(Settings settings) {
    try {
      return Probe.load(settings)::demangle;
    } catch (IllegalStateException notOnThisMachine) {
      return UnaryOperator.identity();
    }
  }
}
