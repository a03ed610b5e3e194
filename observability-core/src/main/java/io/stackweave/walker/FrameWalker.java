package io.stackweave.walker;

import io.stackweave.internal.spi.Implementations;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Walks thread contexts. Thread-safe. Not meant to be implemented outside Stackweave.
 *
 * <pre>{@code
 * try (FrameWalker walker = FrameWalker.open()) {
 *   walker.iterateJavaFrames(stackweave.threadContext(thread), (frame, method, bci, line) -> {
 *     System.out.println(method + ":" + line);
 *     return 0;
 *   });
 * }
 * }</pre>
 *
 * <p>Opening throws {@link IllegalStateException} for a VM that the walker does not understand. An
 * iteration goes from the leaf to the root. It returns a callback's first answer that is not 0;
 * otherwise 0, or -1 if the walk gave no frame to call back with, as for a null or invalid context.
 * It throws nothing for a damaged context.
 */
public interface FrameWalker extends AutoCloseable {
  /** Opens it on this process. */
  static FrameWalker open() {
    return open(UnaryOperator.identity());
  }

  /**
   * Opens it on this process, through a wrapper of its memory, such as one that records each read.
   */
  static FrameWalker open(UnaryOperator<ProcessMemory> around) {
    return Implementations.<FrameWalker, ProcessMemory, ThreadContext>walkers().openLive(around);
  }

  /** Opens it on a recorded process, given what {@link #describeProcess} returned there. */
  static FrameWalker open(ProcessMemory memory, String description) {
    return Implementations.<FrameWalker, ProcessMemory, ThreadContext>walkers()
        .openRecorded(memory, description);
  }

  /**
   * Opens it on another JVM, of JDK 8 or later, and loads nothing into that one.
   *
   * @throws IOException with the cause and the cure, if it is no JVM or this process may not trace
   *     it
   */
  static FrameWalker openProcess(long pid) throws IOException {
    return Implementations.<FrameWalker, ProcessMemory, ThreadContext>walkers().openProcess(pid);
  }

  /**
   * Opens it on a JVM's core file, whose libraries are where they were.
   *
   * @throws IOException if the file is no JVM's core
   */
  static FrameWalker openCore(Path core) throws IOException {
    return Implementations.<FrameWalker, ProcessMemory, ThreadContext>walkers()
        .openCore(core, null);
  }

  /** Likewise, with a folder that holds the libraries of the machine that the core comes from. */
  static FrameWalker openCore(Path core, Path root) throws IOException {
    return Implementations.<FrameWalker, ProcessMemory, ThreadContext>walkers()
        .openCore(core, root);
  }

  /**
   * Takes a context from each thread, Java's and native ones, as it is now. In a core file, the
   * thread that took the signal comes first. A thread that does not answer has a context with no
   * frames, and a recorded process has no threads.
   */
  default List<ThreadContext> threads() {
    return List.of();
  }

  /**
   * What a replay needs besides memory: the JDK's release, a few addresses, and the mapped modules.
   */
  String describeProcess();

  /**
   * Calls back for each Java method, inlined ones too. It passes over gaps, which the other
   * iteration shows.
   */
  int iterateJavaFrames(@Nullable ThreadContext context, JavaFrameCallback callback);

  /** Calls back for each physical frame and each gap. */
  int iteratePhysicalFrames(@Nullable ThreadContext context, PhysicalFrameCallback callback);

  @Override
  void close();

  /** Hears of Java frames. */
  @FunctionalInterface
  interface JavaFrameCallback {
    /**
     * Returns 0 to go on.
     *
     * @param frame the physical frame that the method ran in, with its registers
     * @param method as in {@code java.lang.Thread.run}
     * @param bci -1 if unknown
     * @param line 0 if unknown
     */
    int onFrame(PhysicalFrame frame, String method, int bci, int line);
  }

  /** Hears of physical frames. */
  @FunctionalInterface
  interface PhysicalFrameCallback {
    /** Returns 0 to go on. */
    int onFrame(PhysicalFrame frame);
  }
}
