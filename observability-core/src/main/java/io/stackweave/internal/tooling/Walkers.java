package io.stackweave.internal.tooling;

import io.stackweave.Settings;
import io.stackweave.internal.outside.OutsideJvm;
import io.stackweave.internal.process.TakenContext;
import io.stackweave.internal.spi.WalkerOpener;
import io.stackweave.walker.FrameWalker;
import io.stackweave.walker.ProcessMemory;
import io.stackweave.walker.ThreadContext;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The implementation of {@code io.stackweave.walker}. */
public final class Walkers implements WalkerOpener<FrameWalker, ProcessMemory, ThreadContext> {
  @Override
  public FrameWalker openLive(UnaryOperator<ProcessMemory> around) {
    return OpenWalker.openLive(around);
  }

  @Override
  public FrameWalker openRecorded(ProcessMemory memory, String description) {
    return OpenWalker.open(memory, description);
  }

  @Override
  public FrameWalker openProcess(long pid) throws IOException {
    return OpenWalker.over(OutsideJvm.ofProcess(pid, Settings.fromEnvironment()));
  }

  @Override
  public FrameWalker openCore(Path core, @Nullable Path root) throws IOException {
    return OpenWalker.over(OutsideJvm.ofCore(core, root, Settings.fromEnvironment()));
  }

  @Override
  public ThreadContext readContext(byte[] saved) {
    return TakenContext.fromBytes(saved);
  }

  @Override
  public long pcOf(@Nullable ThreadContext context) {
    return TakenContext.pcOf(context);
  }
}
