package io.stackweave.internal.sampling;

import io.stackweave.internal.aggregate.ThreadFilter;
import io.stackweave.internal.virtual.VirtualThreads;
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

  private final ThreadFilter filter;
  private final Sampler sampler;
  private final Channel channel;
  private final Receiver receiver;
  private List<ThreadCatalog.Listed> listed = List.of();
  private long listedAt;
  private long namedAt;

  ThreadPicker(ThreadFilter filter, Sampler sampler, Channel channel) {
    this.filter = filter;
    this.sampler = sampler;
    this.channel = channel;
    receiver = channel.receiver();
  }

  void pick(KnownThread thread) {
    String name = thread.name();
    channel.select(
        thread, filter.takes(name) || thread.renames() >= OFTEN || VirtualThreads.mayCarry(name));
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
    if (now - namedAt < NAME_PERIOD / 2) {
      return;
    }
    namedAt = now;
    for (ThreadCatalog.Listed one : listed) {
      Thread java = one.java();
      KnownThread thread = one.thread();
      if (java != null
          && thread.describe(java.getId(), java.getName(), thread.daemon, thread.priority)) {
        receiver.onNamed(thread);
      }
    }
    if (now - listedAt > LIST_PERIOD) {
      listAll();
    }
  }
}
