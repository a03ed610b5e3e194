package io.stackweave.internal.spi;

import java.io.IOException;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Behind the static methods of {@code io.stackweave.walker}.
 *
 * @param <W> {@code FrameWalker}
 * @param <M> {@code ProcessMemory}
 * @param <C> {@code ThreadContext}
 */
public interface WalkerOpener<W, M, C> {
  W openLive(UnaryOperator<M> around);

  W openRecorded(M memory, String description);

  W openProcess(long pid) throws IOException;

  W openCore(Path core, @Nullable Path root) throws IOException;

  C readContext(byte[] saved);

  long pcOf(@Nullable C context);
}
