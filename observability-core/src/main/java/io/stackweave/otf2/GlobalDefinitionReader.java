package io.stackweave.otf2;

import io.stackweave.Capture;
import io.stackweave.internal.spi.ArchiveOpener;
import io.stackweave.internal.spi.Implementations;
import io.stackweave.otf2.GlobalDefinitionCallbacks.Next;
import java.io.Closeable;
import java.io.IOException;

/**
 * Passes global definitions to callbacks, in the file's order. Not thread-safe.
 *
 * <pre>{@code
 * var callbacks = new GlobalDefinitionCallbacks().set(StringDef.class, string -> {
 *   System.out.println(string.text());
 *   return Next.CONTINUE;
 * });
 * try (var archive = Otf2Archive.open(path); var reader = archive.definitions()) {
 *   reader.read(callbacks);
 * }
 * }</pre>
 */
public final class GlobalDefinitionReader implements Closeable {
  /** Why a read returned. */
  public enum Stop {
    /** No record is left. */
    END,
    /** A callback asked for it. */
    INTERRUPTED,
    /** As many records were read as the caller asked for. */
    LIMIT
  }

  /**
   * What one read did.
   *
   * @param records how many it read, counting those with no callback and the one that interrupted
   */
  public record Result(long records, Stop stop) {}

  private final ArchiveOpener.Records<GlobalDefinition> decoder;

  GlobalDefinitionReader(ArchiveOpener.Records<GlobalDefinition> decoder) {
    this.decoder = decoder;
  }

  /** Reads the definitions that the capture's archive would have, with no file. */
  public static GlobalDefinitionReader of(Capture capture) {
    return new GlobalDefinitionReader(
        Implementations.<Capture, GlobalDefinition>archives().definitionsOf(capture));
  }

  /** Reads until the end or an interrupt. */
  public Result read(GlobalDefinitionCallbacks callbacks) throws IOException {
    return read(callbacks, Long.MAX_VALUE);
  }

  /**
   * Reads up to a number of records. If a callback throws, its record counts as read.
   *
   * @throws Otf2FormatException if the file is damaged; every later read throws it again
   */
  public Result read(GlobalDefinitionCallbacks callbacks, long limit) throws IOException {
    if (limit < 0) {
      throw new IllegalArgumentException("The limit is " + limit + "; give 0 or more");
    }
    for (long records = 0; records < limit; records++) {
      GlobalDefinition definition = decoder.next();
      if (definition == null) {
        return new Result(records, Stop.END);
      }
      if (callbacks.call(definition) == Next.INTERRUPT) {
        return new Result(records + 1, Stop.INTERRUPTED);
      }
    }
    return new Result(limit, Stop.LIMIT);
  }

  @Override
  public void close() throws IOException {
    decoder.close();
  }
}
