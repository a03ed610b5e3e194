package io.stackweave.internal.hotspot.tables;

/** What HotSpot keeps in different ways in different releases. The {@link Ledger} says how. */
public enum Varying {
  /** Of a blob: the address of its first instruction. */
  CODE_START,
  /** Of a blob: the address after its last instruction. */
  CODE_END,
  /** Of a blob: how far into its code its frame is built; negative if never. */
  FRAME_COMPLETE,

  /** Of an nmethod: the bounds of its table of described pcs. */
  PCS_START,
  PCS_END,
  /** Of an nmethod: the bounds of its chains of inlined methods. */
  SCOPES_START,
  SCOPES_END,
  /** Of an nmethod: the array of the methods that its scopes name. */
  METADATA,
  /** Of an nmethod: where it has the objects that its code and its scopes name. */
  OOPS,
  /** Of an nmethod: where a frame returns to once it is deoptimized. */
  DEOPT_HANDLER,
  /** Likewise, if the frame was calling a method handle. */
  DEOPT_METHOD_HANDLE_HANDLER,

  /** How many byte values, from 0 up, a compressed integer leaves unused. */
  UNUSED_BYTE_VALUES,
  /** The elements of a byte array start at a multiple of this. */
  BYTE_ARRAY_ALIGNMENT,
  /** The lowest bit of the identity hash code in an object's first word. */
  HASH_SHIFT,
  /** 1 if a virtual thread cannot leave its carrier while it holds or waits for a monitor. */
  MONITORS_PIN,
  /** 1 if a thread that has come to a safepoint still counts as in the VM, and sleeps on a lock. */
  QUEUES_AT_SAFEPOINT,
  /** Of a class loader's data: not 0 if its class may be unloaded before the loader. */
  CLASS_DIES_ALONE,
  /**
   * 1 if, during a full collection, interpreted frames hold an index for their bytecode pointer.
   */
  FRAMES_MAY_HOLD_BCI,
  /** Where a StubCodeDesc, which no table exports, has its first address and then its last. */
  STUB_RANGE_AT,
  /** Where an OSThread has its state, and two of the states. */
  OS_STATE_AT,
  OS_RUNNABLE,
  OS_MONITOR_WAIT,
  /** The size of the aligned pieces in which Metaspace is reserved, at least. */
  METASPACE_ALIGNMENT,
  /** Of a Klass: the address of the pointer to its java.lang.Class. */
  MIRROR_SLOT,
  /** Of a JavaThread: the address of the pointer to its java.lang.Thread. */
  THREAD_OBJECT_SLOT,
  /** 1 if a JavaThread has the address of that slot, and 0 if it is the slot itself. */
  THREAD_OBJECT_IS_HANDLE,
  /** Of an ObjectMonitor: the address of the pointer to its object. */
  MONITOR_OBJECT_SLOT
}
