package io.stackweave.internal.sampling;

import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.aggregate.ThreadFilter;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.sampling.lock.PolledThread;
import io.stackweave.internal.threads.TaskFiles;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A thread in the probe's table. Its name may change: {@link #name} is the latest that is known,
 * and {@link #asSampled} has that of its last sample. For the walker's thread.
 */
public final class KnownThread implements PolledThread {

  public final int slot;
  public final int serial;
  public final int tid;
  public long javaId;
  public boolean daemon;
  public int priority;

  /** A bit for each channel whose filter refused the thread's last stack. */
  public int refusedBy;

  /** The Java thread that this kernel thread was before it attached to the JVM again. */
  @Nullable KnownThread before;

  private final TaskFiles files;
  private boolean askKernel;
  private @Nullable NamedThread sampled;
  private @Nullable Unnamed unnamed;
  private int renamesSampled;
  private int renamesListed;

  /** Null until Java has named it, or the kernel has been asked. */
  private @Nullable String name;

  KnownThread(int slot, int serial, int tid, TaskFiles files) {
    this.files = files;
    this.slot = slot;
    this.serial = serial;
    this.tid = tid;
  }

  /** The same kernel thread as another Java thread, as when main becomes DestroyJavaVM. */
  KnownThread attachedAgain(long id) {
    KnownThread next = new KnownThread(slot, serial, tid, files);
    next.javaId = id;
    next.refusedBy = refusedBy;
    next.before = this;
    before = null;
    return next;
  }

  /**
   * Returns whether the name is new, or it is new as a Java thread. A listing may have met it as it
   * started, when the kernel had its name already.
   */
  public boolean describe(long id, String javaName, boolean isDaemon, int javaPriority) {
    boolean renamed = !javaName.equals(name);
    boolean first = javaId == 0;
    renamesListed += renamed && !first ? 1 : 0;
    javaId = id;
    name = javaName;
    daemon = isDaemon;
    priority = javaPriority;
    return renamed || first;
  }

  @Override
  public int slot() {
    return slot;
  }

  @Override
  public int serial() {
    return serial;
  }

  @Override
  public String name() {
    if (name == null || (askKernel && javaId == 0)) {
      askKernel = false;
      name = kernelName();
    }
    return name;
  }

  /** The probe has read this name just before a sample. */
  void sampledAs(String javaName) {
    if (sampled == null || !sampled.name().equals(javaName)) {
      renamesSampled += sampled == null ? 0 : 1;
      sampled = new NamedThread(this, javaName);
    }
  }

  /**
   * Until the probe has read its name, the last that Java gave stands in, so that it has one
   * location either way.
   */
  public SampledThread asSampled() {
    NamedThread named =
        sampled != null || javaId == 0 || name == null ? sampled : new NamedThread(this, name);
    if (named == null) {
      unnamed = unnamed == null ? new Unnamed() : unnamed;
      return unnamed;
    }
    return unnamed != null && unnamed.turnsOutToBe(named) ? unnamed : named;
  }

  /** How often it has been seen to take a new name. */
  public int renames() {
    return Math.max(renamesSampled, renamesListed);
  }

  @Override
  public int tid() {
    return tid;
  }

  @Override
  public long javaId() {
    return javaId;
  }

  @Override
  public boolean isTakenBy(ThreadFilter filter) {
    return filter.takesAll() || filter.takes(asSampled().name());
  }

  @Override
  public boolean isOurs() {
    return name().startsWith("stackweave-");
  }

  /** A native thread often names itself after it has started. */
  void forgetKernelName() {
    askKernel = true;
  }

  @Override
  public Location toLocation() {
    return toLocation(-1);
  }

  public Location toLocation(long cpuNanos) {
    return new Location(name(), tid, javaId, daemon, priority, cpuNanos, Map.of());
  }

  private String kernelName() {
    return files.name(tid).orElseGet(() -> name == null ? "thread-" + tid : name);
  }

  /**
   * The thread before Java has named it. A native one has the name that it has at the end. A Java
   * thread that was sampled as it started goes on here under its first name.
   */
  private final class Unnamed implements SampledThread {
    private @Nullable NamedThread first;

    boolean turnsOutToBe(NamedThread named) {
      first = first == null ? named : first;
      return first.equals(named);
    }

    @Override
    public int slot() {
      return slot;
    }

    @Override
    public int serial() {
      return serial;
    }

    @Override
    public String name() {
      return first == null ? KnownThread.this.name() : first.name();
    }

    @Override
    public Location toLocation() {
      return first == null ? KnownThread.this.toLocation() : first.toLocation();
    }
  }
}
