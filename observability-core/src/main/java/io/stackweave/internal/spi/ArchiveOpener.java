package io.stackweave.internal.spi;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Behind {@code io.stackweave.otf2}.
 *
 * @param <C> {@code Capture}
 * @param <D> {@code GlobalDefinition}
 */
public interface ArchiveOpener<C, D> {
  Archive<C, D> open(Path path) throws IOException;

  Records<D> definitionsOf(C capture);

  /** An open archive. */
  interface Archive<C, D> extends Closeable {
    String creator();

    Map<String, String> properties();

    Records<D> definitions() throws IOException;

    C capture() throws IOException;
  }

  /** The records of a file, in order. */
  interface Records<D> extends Closeable {
    /** Null at the end. */
    @Nullable D next() throws IOException;
  }
}
