package io.stackweave.internal.sampling.events;

import io.stackweave.internal.aggregate.ThreadFilter;
import io.stackweave.internal.javathreads.JavaThread;
import io.stackweave.internal.sampling.Channel;
import io.stackweave.internal.sampling.KnownThread;
import io.stackweave.internal.sampling.Receiver;
import io.stackweave.internal.sampling.Sampler;
import io.stackweave.internal.sampling.ThreadCatalog;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Keeps a channel to the threads that a filter picks, while they start and are renamed. The others
 * get no signal, but for one that takes a new name again and again, as a pool's thread may for each
 * task: its samples are told apart afterwards.
 */
final class ThreadPicker {
  /** How often the names of the Java threads are read, and how often all threads are listed. */
  static final long NAME_PERIOD = TimeUnit.MILLISECONDS.toNanos(50);

  private static final long LIST_PERIOD = TimeUnit.SECONDS.toNanos(1);
  private static final int OFTEN = 2;

  /** Reading thousands of names from another process takes at most one part in so many. */
  private static final int CPU_SHARE = 20;

  private final ThreadFilter filter;
  private final Sampler sampler;
  private final Channel channel;
  private final Receiver receiver;
  private List<ThreadCatalog.Listed> listed = List.of();
  private long listedAt;
  private long namedAt;
  private long lastCost;

  ThreadPicker(ThreadFilter filter, Sampler sampler, Channel channel) {
    this.filter = filter;
    this.sampler = sampler;
    this.channel = channel;
    receiver = channel.receiver();
  }

  void pick(KnownThread thread) {
    String name = thread.name();
    channel.select(
        thread,
        filter.takes(name)
            || thread.renames() >= OFTEN
            || sampler.process().threads().mayCarry(name));
  }

  void listAll() {
    namedAt = listedAt = System.nanoTime();
    listed = sampler.listThreads();
    for (ThreadCatalog.Listed one : listed) {
      receiver.onNamed(one.thread());
    }
  }

  /** Does what is due. */
  void follow() {
    long now = System.nanoTime();
    if (now - namedAt < Math.max(NAME_PERIOD / 2, CPU_SHARE * lastCost)) {
      return;
    }
    namedAt = now;
    for (ThreadCatalog.Listed one : listed) {
      JavaThread java = one.java();
      KnownThread thread = one.thread();
      if (java != null && thread.describe(java.id(), java.name(), thread.daemon, thread.priority)) {
        receiver.onNamed(thread);
      }
    }
    lastCost = Math.min(System.nanoTime() - now, LIST_PERIOD / CPU_SHARE);
    if (now - listedAt > LIST_PERIOD) {
      listAll();
    }
  }
}
