package io.stackweave.internal.outside.process;

import io.stackweave.internal.arch.Architecture;
import io.stackweave.internal.outside.access.CopyPlan;
import io.stackweave.internal.outside.access.ThreadCopy;
import io.stackweave.internal.probe.Tracer;
import io.stackweave.internal.threads.TaskFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Copies many running threads at once. A thread stops only when it next gets a core, so in a JVM
 * with more busy threads than cores, stopping them one by one would take a round of turns for each.
 */
final class TracerPool {
  private static final int MAX_TRACERS = 32;

  /** A deeper stack is left to the one tracer that has room for it. */
  private static final int STACK_BYTES = 256 << 10;

  private final int pid;
  private final Architecture architecture;
  private final Queue<Map.Entry<Integer, CopyPlan>> waiting;
  private final Map<Integer, ThreadCopy> copies = new ConcurrentHashMap<>();

  private TracerPool(int pid, Architecture architecture, Map<Integer, CopyPlan> plans) {
    this.pid = pid;
    this.architecture = architecture;
    waiting = new ConcurrentLinkedQueue<>(plans.entrySet());
  }

  /** A thread that has fallen asleep, or cannot be copied here, has no entry. */
  static Map<Integer, ThreadCopy> copy(
      int pid, Architecture architecture, Map<Integer, CopyPlan> plans) {
    TracerPool crowd = new TracerPool(pid, architecture, plans);
    List<CompletableFuture<Void>> tracers = new ArrayList<>();
    for (int i = 0; i < Math.min(MAX_TRACERS, plans.size()); i++) {
      tracers.add(
          CompletableFuture.runAsync(
              crowd::copyWaiting, body -> new Thread(body, "stackweave-tracer").start()));
    }
    tracers.forEach(CompletableFuture::join);
    return crowd.copies;
  }

  private void copyWaiting() {
    Tracer tracer = new Tracer(pid, architecture, STACK_BYTES, STACK_BYTES);
    for (Map.Entry<Integer, CopyPlan> next; (next = waiting.poll()) != null; ) {
      int tid = next.getKey();
      CopyPlan plan = next.getValue();
      tracer.plan(plan.words(), plan.stackLow(), plan.stackTop());
      if (TaskFiles.of(pid).state(tid) == 'R' && tracer.copyStopping(tid) == 0) {
        long[] registers = tracer.registers();
        byte[] stack = tracer.stack();
        if (stack.length < STACK_BYTES) {
          long known = ThreadCopy.allOf(registers);
          copies.put(
              tid,
              new ThreadCopy(registers, known, tracer.stackStart(), stack, tracer.words(), null));
        }
      }
    }
  }
}
