package io.stackweave.internal.hotspot;

import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.hotspot.code.ZeroLayout;
import io.stackweave.internal.hotspot.tables.Ledger;
import io.stackweave.internal.hotspot.tables.ProbeStruct;
import io.stackweave.internal.hotspot.tables.Stamps;
import io.stackweave.internal.hotspot.tables.Statics;
import io.stackweave.internal.hotspot.tables.Varying;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.ProcessFacts;
import io.stackweave.internal.target.SampleRecord;
import org.jspecify.annotations.Nullable;

/** Where a JavaThread keeps its state, and what the states mean. */
public final class JavaThreads {
  private final VmStructs structs;
  private final long inJava, inVm, blocked, monitorWait, runnable, wrapperAnchor;
  private final boolean queuesAtSafepoint;
  private final long objectIsHandle, osState;

  JavaThreads(VmStructs structs, Ledger ledger) {
    this.structs = structs;
    inJava = structs.get("_thread_in_Java");
    inVm = structs.get("_thread_in_vm");
    blocked = structs.get("_thread_blocked");
    monitorWait = ledger.value(Varying.OS_MONITOR_WAIT);
    runnable = ledger.value(Varying.OS_RUNNABLE);
    queuesAtSafepoint = ledger.value(Varying.QUEUES_AT_SAFEPOINT) != 0;
    objectIsHandle = ledger.value(Varying.THREAD_OBJECT_IS_HANDLE);
    osState = ledger.value(Varying.OS_STATE_AT);
    wrapperAnchor = structs.get("JavaCallWrapper::_anchor");
  }

  /** For the readers that are made only when a capture needs them. */
  public VmStructs structs() {
    return structs;
  }

  /** Where a JavaCallWrapper keeps the anchor's sp, pc and fp. */
  public long wrapperAnchor() {
    return wrapperAnchor;
  }

  public boolean isInJava(SampleRecord sample) {
    return sample.javaState() == inJava;
  }

  /** Whether a safepoint would have had to wait for the thread. */
  public boolean holdsUpSafepoint(SampleRecord sample) {
    return sample.javaState() == inJava || sample.javaState() == inVm;
  }

  /** Whether one that seems to hold it up, and sleeps on a futex, may have come to it already. */
  public boolean queuesAtSafepoint() {
    return queuesAtSafepoint;
  }

  /**
   * The state at the instant of the sample. The VM does not record there whether a wait is timed.
   */
  public ThreadState state(SampleRecord sample) {
    if (sample.javaState() != blocked || !sample.blocked() || sample.osState() == runnable) {
      return ThreadState.RUNNABLE;
    }
    return sample.osState() == monitorWait ? ThreadState.BLOCKED : ThreadState.WAITING;
  }

  /** Whether the VM had it as waiting, although it may have been awake for a moment. */
  public boolean isBlocked(SampleRecord sample) {
    return sample.javaState() == blocked;
  }

  /** By the VM's word alone. Such a thread wakes now and then without getting the monitor. */
  public boolean waitsToEnter(SampleRecord sample) {
    return sample.javaState() == blocked && sample.osState() == monitorWait;
  }

  /** The fields of the probe's {@code struct vm_layout}. */
  ProbeStruct probeLayout(
      ProcessFacts facts,
      Stamps stamps,
      @Nullable ZeroLayout zero,
      long libjvmCode,
      long inliningFlag) {
    // For the Zero VM the probe copies the top frame in place of the anchor's fp.
    long anchor =
        zero == null ? structs.get("JavaThread::_anchor") : zero.topFrame() - ZeroLayout.ANCHOR_FP;
    long[] addresses = new long[SampleRecord.STAMP_COUNT];
    long[] sizes = new long[SampleRecord.STAMP_COUNT];
    for (int counter = 0; counter < SampleRecord.STAMP_COUNT; counter++) {
      addresses[counter] = stamps.address(counter);
      sizes[counter] = stamps.size(counter);
    }
    return new ProbeStruct("vm_layout")
        .put("anchor", anchor)
        .put("state", structs.get("JavaThread::_thread_state"))
        .put("stack_base", structs.get("JavaThread::_stack_base"))
        .put("stack_size", structs.get("JavaThread::_stack_size"))
        .put("os_thread", structs.get("Thread::_osthread"))
        .put("os_thread_id", zero == null ? structs.get("OSThread::_thread_id") : zero.threadId())
        .put("os_thread_state", osState)
        .put("thread_object", structs.get("JavaThread::_threadObj"))
        .put("thread_object_is_handle", objectIsHandle)
        .put("current_thread_id", structs.getOrZero("JavaThread::_monitor_owner_id"))
        .put("virtual_thread_handle", structs.getOrZero("JavaThread::_vthread"))
        .put("safepoint_state", facts.symbol(Statics.SAFEPOINT_STATE))
        .put("libjvm_code", libjvmCode)
        .put("inlining_flag", inliningFlag)
        .put("stamp_addresses", addresses)
        .put("stamp_sizes", sizes)
        .put("state_in_java", inJava)
        .put("state_in_vm", inVm);
  }
}
