package io.stackweave.internal.hotspot.tables;

import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.ProcessFacts;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * Where a virtual thread keeps its frames while they are off the stack: its Continuation leads to a
 * chain of StackChunk objects, the newest first. The offsets come from libjvm's own variables, so
 * no class is loaded for them.
 */
public final class Continuations {
  /** A field of a Java class, or the first word of a chunk's frames. */
  public enum Field {
    CARRIED_CONTINUATION("java_lang_Thread", "_continuation_offset"),
    TAIL("jdk_internal_vm_Continuation", "_tail_offset"),
    CHUNK_PARENT("jdk_internal_vm_StackChunk", "_parent_offset"),
    CHUNK_SIZE("jdk_internal_vm_StackChunk", "_size_offset"),
    CHUNK_SP("jdk_internal_vm_StackChunk", "_sp_offset"),
    /** A chunk has either this, or the number of words that follow its last frame. */
    CHUNK_BOTTOM("jdk_internal_vm_StackChunk", "_bottom_offset"),
    CHUNK_ARGUMENTS("jdk_internal_vm_StackChunk", "_argsize_offset"),
    CHUNK_STACK("InstanceStackChunkKlass", "_offset_of_stack");

    private final String symbol;

    Field(String type, String name) {
      symbol = symbolOf(type, name);
    }
  }

  private static final String MONITOR_WAITER =
      symbolOf("java_lang_VirtualThread", "_objectWaiter_offset");
  private static final String SAVED_LOCKS =
      symbolOf("jdk_internal_vm_StackChunk", "_lockStackSize_offset");

  static final List<String> SYMBOLS =
      Stream.concat(
              Stream.of(Field.values()).map(field -> field.symbol),
              Stream.of(MONITOR_WAITER, SAVED_LOCKS))
          .toList();

  private final Memory memory;
  private final VmStructs structs;
  private final ProcessFacts facts;
  private final boolean monitorsPin;
  private long enterReturn;

  public Continuations(Memory memory, VmStructs structs, ProcessFacts facts, Ledger ledger) {
    this.memory = memory;
    this.structs = structs;
    this.facts = facts;
    monitorsPin = ledger.value(Varying.MONITORS_PIN) != 0;
  }

  /** False before JDK 19, and for a stripped libjvm. */
  public boolean areReadable() {
    return Stream.of(Field.values()).filter(field -> facts.symbol(field.symbol) == 0).count() == 1
        && (offset(Field.CHUNK_BOTTOM) != 0 || offset(Field.CHUNK_ARGUMENTS) != 0);
  }

  /** 0 if the VM has no such field. */
  public int offset(Field field) {
    return offsetIn(field.symbol);
  }

  /** Where an unmounted thread has its node in a monitor's queue; 0 if the VM has no such field. */
  public int monitorWaiterOffset() {
    return offsetIn(MONITOR_WAITER);
  }

  /** Where a chunk has a byte that counts the locks at the start of its stack; or 0. */
  public int savedLocksOffset() {
    return offsetIn(SAVED_LOCKS);
  }

  private int offsetIn(String symbol) {
    long variable = facts.symbol(symbol);
    return variable == 0 ? 0 : memory.i32(variable);
  }

  private static String symbolOf(String type, String name) {
    return "_ZN" + type.length() + type + name.length() + name + "E";
  }

  /** Whether a virtual thread stays on its carrier while it holds or waits for a monitor. */
  public boolean monitorsPin() {
    return monitorsPin;
  }

  /** Where a virtual thread's first frame returns to; 0 until one has run, or if unknown. */
  public long enterReturn() {
    long variable = facts.symbol(Statics.ENTER_RETURN);
    if (enterReturn == 0 && variable != 0) {
      enterReturn = memory.word(variable);
    }
    return enterReturn;
  }

  /** The offsets that mounted.c wants. */
  public ProbeStruct forProbe() {
    boolean readable = areReadable();
    ProbeStruct layout =
        new ProbeStruct("mounted_layout")
            .put("pending_monitor", structs.getOrZero("JavaThread::_current_pending_monitor"))
            .put("waiting_monitor", structs.getOrZero("JavaThread::_current_waiting_monitor"));
    for (Field field : Field.values()) {
      layout.put(field.name().toLowerCase(Locale.ROOT), readable ? offset(field) : 0);
    }
    return layout;
  }
}
