package io.stackweave.internal.hotspot.tables;

import static io.stackweave.internal.hotspot.tables.Formula.SELF;
import static io.stackweave.internal.hotspot.tables.Formula.constant;
import static io.stackweave.internal.hotspot.tables.Formula.i16;
import static io.stackweave.internal.hotspot.tables.Formula.i32;
import static io.stackweave.internal.hotspot.tables.Formula.named;
import static io.stackweave.internal.hotspot.tables.Formula.pointer;
import static io.stackweave.internal.hotspot.tables.Formula.u16;
import static io.stackweave.internal.hotspot.tables.Formula.u8;
import static io.stackweave.internal.hotspot.tables.Varying.BYTE_ARRAY_ALIGNMENT;
import static io.stackweave.internal.hotspot.tables.Varying.CLASS_DIES_ALONE;
import static io.stackweave.internal.hotspot.tables.Varying.CODE_END;
import static io.stackweave.internal.hotspot.tables.Varying.CODE_START;
import static io.stackweave.internal.hotspot.tables.Varying.DEOPT_HANDLER;
import static io.stackweave.internal.hotspot.tables.Varying.DEOPT_METHOD_HANDLE_HANDLER;
import static io.stackweave.internal.hotspot.tables.Varying.FRAMES_MAY_HOLD_BCI;
import static io.stackweave.internal.hotspot.tables.Varying.FRAME_COMPLETE;
import static io.stackweave.internal.hotspot.tables.Varying.HASH_SHIFT;
import static io.stackweave.internal.hotspot.tables.Varying.METADATA;
import static io.stackweave.internal.hotspot.tables.Varying.METASPACE_ALIGNMENT;
import static io.stackweave.internal.hotspot.tables.Varying.MIRROR_SLOT;
import static io.stackweave.internal.hotspot.tables.Varying.MONITORS_PIN;
import static io.stackweave.internal.hotspot.tables.Varying.MONITOR_OBJECT_SLOT;
import static io.stackweave.internal.hotspot.tables.Varying.OOPS;
import static io.stackweave.internal.hotspot.tables.Varying.OS_MONITOR_WAIT;
import static io.stackweave.internal.hotspot.tables.Varying.OS_RUNNABLE;
import static io.stackweave.internal.hotspot.tables.Varying.OS_STATE_AT;
import static io.stackweave.internal.hotspot.tables.Varying.PCS_END;
import static io.stackweave.internal.hotspot.tables.Varying.PCS_START;
import static io.stackweave.internal.hotspot.tables.Varying.QUEUES_AT_SAFEPOINT;
import static io.stackweave.internal.hotspot.tables.Varying.SCOPES_END;
import static io.stackweave.internal.hotspot.tables.Varying.SCOPES_START;
import static io.stackweave.internal.hotspot.tables.Varying.STUB_RANGE_AT;
import static io.stackweave.internal.hotspot.tables.Varying.THREAD_OBJECT_IS_HANDLE;
import static io.stackweave.internal.hotspot.tables.Varying.THREAD_OBJECT_SLOT;
import static io.stackweave.internal.hotspot.tables.Varying.UNUSED_BYTE_VALUES;

import io.stackweave.internal.target.Memory;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongUnaryOperator;

/**
 * What each release of HotSpot changed, among the things that Stackweave reads. This is the only
 * place that knows release numbers. A release is read by the entries up to its own, so one that is
 * newer than the last entry is tried as that one.
 *
 * <p>A formula holds from its release on. A new name holds in every release, since updates of older
 * ones take renamings over: code may ask {@link VmStructs} for a field by any of its names.
 */
public final class Ledger {
  /** The oldest release that can be read, from outside. */
  public static final int OLDEST = 8;

  /** The oldest release that can load Stackweave. */
  public static final int OLDEST_INSIDE = 17;

  /** The newest release that {@code scripts/every-jdk} has passed on. */
  public static final int NEWEST = 27;

  /** The static field that points to the class {@code Object}. */
  public static final String OBJECT_CLASS =
      "vmClasses::_klasses[static_cast<int>(vmClassID::Object_klass_knum)]";

  private static final Formula IMMUTABLE_DATA = pointer("nmethod::_immutable_data");

  private static final List<Entry> ENTRIES =
      List.of(
          // An nmethod's tables follow its code, in its blob.
          new Entry(OLDEST)
              .keeps(CODE_START, SELF.plus(i32("CodeBlob::_code_offset")))
              .keeps(CODE_END, SELF.plus(i32("CodeBlob::_data_offset")))
              .keeps(FRAME_COMPLETE, i32("CodeBlob::_frame_complete_offset"))
              .keeps(METADATA, SELF.plus(i32("nmethod::_metadata_offset")))
              .keeps(OOPS, SELF.plus(i32("nmethod::_oops_offset")))
              .keeps(SCOPES_START, SELF.plus(i32("nmethod::_scopes_data_offset")))
              .keeps(SCOPES_END, SELF.plus(i32("nmethod::_scopes_pcs_offset")))
              .keeps(PCS_START, SELF.plus(i32("nmethod::_scopes_pcs_offset")))
              .keeps(PCS_END, SELF.plus(i32("nmethod::_dependencies_offset")))
              .keeps(DEOPT_HANDLER, SELF.plus(i32("nmethod::_deoptimize_offset")))
              .keeps(DEOPT_METHOD_HANDLE_HANDLER, SELF.plus(i32("nmethod::_deoptimize_mh_offset")))
              .keeps(UNUSED_BYTE_VALUES, constant(0))
              .keeps(BYTE_ARRAY_ALIGNMENT, constant(8))
              .keeps(MONITORS_PIN, constant(1))
              .keeps(QUEUES_AT_SAFEPOINT, constant(1))
              .keeps(HASH_SHIFT, constant(8))
              .keeps(CLASS_DIES_ALONE, constant(1))
              .keeps(STUB_RANGE_AT, constant(32))
              .keeps(FRAMES_MAY_HOLD_BCI, constant(1))
              .keeps(OS_STATE_AT, constant(16))
              .keeps(OS_RUNNABLE, constant(2))
              .keeps(OS_MONITOR_WAIT, constant(3))
              .keeps(METASPACE_ALIGNMENT, constant(4096))
              .keeps(THREAD_OBJECT_IS_HANDLE, constant(0))
              .keeps(MIRROR_SLOT, SELF.plus(named("Klass::_java_mirror")))
              .keeps(THREAD_OBJECT_SLOT, SELF.plus(named("JavaThread::_threadObj")))
              .keeps(MONITOR_OBJECT_SLOT, SELF.plus(named("ObjectMonitor::_object"))),
          // A blob holds addresses for offsets. The code cache has several heaps.
          new Entry(9)
              .keeps(CODE_START, pointer("CodeBlob::_code_begin"))
              .keeps(CODE_END, pointer("CodeBlob::_code_end"))
              .keeps(SCOPES_START, pointer("CompiledMethod::_scopes_data_begin"))
              .keeps(DEOPT_HANDLER, pointer("CompiledMethod::_deopt_handler_begin"))
              .keeps(
                  DEOPT_METHOD_HANDLE_HANDLER, pointer("CompiledMethod::_deopt_mh_handler_begin"))
              .keeps(STUB_RANGE_AT, constant(24))
              .keeps(FRAMES_MAY_HOLD_BCI, constant(0))
              .renames("Symbol::_body", "Symbol::_body[0]")
              .renames("InstanceKlass::_class_loader_data", "Klass::_class_loader_data"),
          new Entry(10).keeps(MIRROR_SLOT, pointer("Klass::_java_mirror")),
          new Entry(11)
              .keeps(CLASS_DIES_ALONE, u8("ClassLoaderData::_is_anonymous"))
              .keeps(OS_STATE_AT, named("OSThread::_state"))
              .keeps(OS_RUNNABLE, named("RUNNABLE"))
              .keeps(OS_MONITOR_WAIT, named("MONITOR_WAIT"))
              .renames("Flag::flags", "JVMFlag::flags")
              .renames("Flag::numFlags", "JVMFlag::numFlags")
              .renames("Flag::_name", "JVMFlag::_name")
              .renames("Flag::_addr", "JVMFlag::_addr")
              .renames("Flag::_flags", "JVMFlag::_flags")
              .renames("sizeof Flag", "sizeof JVMFlag"),
          new Entry(13)
              .keeps(QUEUES_AT_SAFEPOINT, constant(0))
              .renames("ClassLoaderData::_is_anonymous", "ClassLoaderData::_is_unsafe_anonymous")
              .renames("Universe::_narrow_oop._base", "CompressedOops::_narrow_oop._base")
              .renames("Universe::_narrow_oop._shift", "CompressedOops::_narrow_oop._shift")
              .renames(
                  "Universe::_narrow_klass._base", "CompressedKlassPointers::_narrow_klass._base")
              .renames(
                  "Universe::_narrow_klass._shift",
                  "CompressedKlassPointers::_narrow_klass._shift"),
          // The VM's pointers into the heap move behind handles.
          new Entry(16)
              .keeps(METASPACE_ALIGNMENT, constant(4 << 20))
              .keeps(THREAD_OBJECT_IS_HANDLE, constant(1))
              .keeps(THREAD_OBJECT_SLOT, pointer("JavaThread::_threadObj"))
              .keeps(MONITOR_OBJECT_SLOT, pointer("ObjectMonitor::_object"))
              .renames(
                  "ClassLoaderData::_is_unsafe_anonymous",
                  "ClassLoaderData::_has_class_mirror_holder")
              .renames("GenericGrowableArray::_len", "GrowableArrayBase::_len"),
          new Entry(17)
              .renames(
                  "SystemDictionary::_well_known_klasses[SystemDictionary::Object_klass_knum]",
                  OBJECT_CLASS)
              .renames("Thread::_current_pending_monitor", "JavaThread::_current_pending_monitor")
              .renames("Thread::_current_waiting_monitor", "JavaThread::_current_waiting_monitor")
              .renames("Thread::_stack_base", "JavaThread::_stack_base")
              .renames("Thread::_stack_size", "JavaThread::_stack_size"),
          // JDK-8292758. The sweeper is gone too, which Stamps tells by its symbol.
          new Entry(20).keeps(UNUSED_BYTE_VALUES, constant(1)),
          new Entry(21)
              .renames("ConstMethod::_flags", "ConstMethod::_flags._flags")
              .renames(
                  "ConstMethod::_has_linenumber_table",
                  "ConstMethodFlags::_misc_has_linenumber_table"),
          // A blob holds offsets for addresses. Pcs and scopes leave the code cache, and swap
          // places.
          new Entry(23)
              .keeps(CODE_START, SELF.plus(i32("CodeBlob::_code_offset")))
              .keeps(CODE_END, SELF.plus(i32("CodeBlob::_data_offset")))
              .keeps(FRAME_COMPLETE, i16("CodeBlob::_frame_complete_offset"))
              .keeps(
                  METADATA,
                  SELF.plus(i32("CodeBlob::_data_offset")).plus(u16("nmethod::_metadata_offset")))
              .keeps(OOPS, SELF.plus(i32("CodeBlob::_data_offset")))
              .keeps(PCS_START, IMMUTABLE_DATA.plus(i32("nmethod::_scopes_pcs_offset")))
              .keeps(PCS_END, IMMUTABLE_DATA.plus(i32("nmethod::_scopes_data_offset")))
              .keeps(SCOPES_START, IMMUTABLE_DATA.plus(i32("nmethod::_scopes_data_offset")))
              .keeps(SCOPES_END, IMMUTABLE_DATA.plus(i32("nmethod::_immutable_data_size")))
              .keeps(DEOPT_HANDLER, SELF.plus(i32("nmethod::_deopt_handler_offset")))
              .keeps(
                  DEOPT_METHOD_HANDLE_HANDLER, SELF.plus(i32("nmethod::_deopt_mh_handler_offset")))
              .keeps(BYTE_ARRAY_ALIGNMENT, constant(4))
              .renames("CompiledMethod::_method", "nmethod::_method")
              .renames("CollectedHeap::_is_gc_active", "CollectedHeap::_is_stw_gc_active"),
          new Entry(24)
              .keeps(MONITORS_PIN, constant(0))
              .keeps(HASH_SHIFT, constant(11))
              .renames("ObjectMonitor::_header", "ObjectMonitor::_metadata")
              .renames("JavaThread::_osthread", "Thread::_osthread")
              .renames("CompressedOops::_narrow_oop._base", "CompressedOops::_base")
              .renames("CompressedOops::_narrow_oop._shift", "CompressedOops::_shift")
              .renames(
                  "CompressedKlassPointers::_narrow_klass._base", "CompressedKlassPointers::_base")
              .renames(
                  "CompressedKlassPointers::_narrow_klass._shift",
                  "CompressedKlassPointers::_shift"),
          // Metadata leaves the code cache too, and follows the relocations.
          new Entry(25)
              .keeps(
                  METADATA,
                  pointer("CodeBlob::_mutable_data").plus(i32("CodeBlob::_relocation_size"))),
          // One handler serves every deoptimized frame.
          new Entry(26)
              .keeps(DEOPT_METHOD_HANDLE_HANDLER, constant(0))
              .renames("nmethod::_deopt_handler_offset", "nmethod::_deopt_handler_entry_offset"));

  private static final Map<String, List<String>> NAMES = collectNames();

  private final Memory memory;
  private final VmStructs structs;
  private final Map<Varying, Formula> formulas = new EnumMap<>(Varying.class);

  /** The ledger as it stands for one VM. */
  public Ledger(Memory memory, VmStructs structs, int release) {
    this.memory = memory;
    this.structs = structs;
    if (release < ENTRIES.get(0).release) {
      throw new UnsupportedVmException("JDK " + release + " is too old");
    }
    for (Entry entry : ENTRIES) {
      if (entry.release <= release) {
        formulas.putAll(entry.formulas);
      }
    }
  }

  /** For messages. */
  public static String supportedRange() {
    return "HotSpot "
        + OLDEST_INSIDE
        + " to "
        + NEWEST
        + ", or from outside "
        + OLDEST
        + " to "
        + NEWEST;
  }

  /** A function from an object's address to one of its values. Fails if the VM lacks a field. */
  public LongUnaryOperator reader(Varying value) {
    return Objects.requireNonNull(formulas.get(value)).bind(memory, structs);
  }

  /** A value that belongs to no object. */
  public long value(Varying value) {
    return reader(value).applyAsLong(0);
  }

  /** Every name that a field has had, the newest first. */
  static List<String> namesOf(String field) {
    return NAMES.getOrDefault(field, List.of(field));
  }

  private static Map<String, List<String>> collectNames() {
    Map<String, List<String>> names = new HashMap<>();
    for (Entry entry : ENTRIES) {
      entry.newNames.forEach(
          (old, renamed) -> {
            List<String> all = names.computeIfAbsent(old, first -> new ArrayList<>(List.of(first)));
            all.add(0, renamed);
            names.put(renamed, all);
          });
    }
    return names;
  }

  private static final class Entry {
    final int release;
    final Map<Varying, Formula> formulas = new EnumMap<>(Varying.class);
    final Map<String, String> newNames = new HashMap<>();

    Entry(int release) {
      this.release = release;
    }

    Entry keeps(Varying value, Formula formula) {
      formulas.put(value, formula);
      return this;
    }

    Entry renames(String old, String renamed) {
      newNames.put(old, renamed);
      return this;
    }
  }
}
