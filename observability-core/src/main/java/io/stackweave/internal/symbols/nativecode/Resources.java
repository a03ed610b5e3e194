package io.stackweave.internal.symbols.nativecode;

import io.stackweave.internal.symbols.bytes.Allowance;
import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.symbols.bytes.FileBytes;
import io.stackweave.internal.symbols.bytes.PartCache;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * What one module holds: open files, its share of the heap, and the first thing that went wrong.
 */
final class Resources implements AutoCloseable {
  private static final int LONGEST_PROBLEM = 500;

  final PartCache pages;
  final Allowance heap;

  private final List<FileBytes> files = new ArrayList<>();
  private volatile String problem = "";

  Resources(PartCache pages, long heapBytes) {
    this.pages = pages;
    this.heap = new Allowance(heapBytes);
  }

  /** Opens a file, and keeps it open if the reader finds what it wants there. */
  <T> Optional<T> open(Path path, Function<FileBytes, Optional<T>> reader) {
    FileBytes file = FileBytes.open(path);
    try {
      Optional<T> result = reader.apply(file);
      if (result.isPresent()) {
        files.add(file);
      }
      return result;
    } finally {
      if (!files.contains(file)) {
        file.close();
      }
    }
  }

  /**
   * Runs a step that reads a source. If it fails, that is noted, and the next source gets a turn.
   */
  <T> Optional<T> attempt(Object source, Supplier<Optional<T>> step) {
    try {
      return step.get();
    } catch (RuntimeException e) {
      report(source, e);
      return Optional.empty();
    }
  }

  synchronized void report(Object source, RuntimeException failure) {
    if (problem.isEmpty()) {
      String cause =
          failure instanceof BadFileException ? failure.getMessage() : failure.toString();
      String line = (source + ": " + cause).replaceAll("\\p{Cntrl}", " ");
      problem = line.substring(0, Math.min(line.length(), LONGEST_PROBLEM));
    }
  }

  String problem() {
    return problem;
  }

  boolean anyFileWasModified() {
    for (FileBytes file : files) {
      if (file.wasModified()) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void close() {
    files.forEach(FileBytes::close);
    files.clear();
  }
}
