package io.stackweave.internal.hotspot;

import java.util.Set;

/**
 * Variables of libjvm that only its symbol table names. A stripped libjvm has none, and each use
 * allows for that.
 */
public final class Statics {
  static final String MARKING_EPOCH = "_ZN9CodeCache9_gc_epochE";
  static final String SWEEPS = "_ZN14NMethodSweeper11_traversalsE";
  static final String REDEFINITIONS = "_ZN11JvmtiExport19_redefinition_countE";
  static final String COMPILATIONS = "_ZN13CompileBroker15_compilation_idE";
  static final String STUB_LIST = "_ZN12StubCodeDesc5_listE";
  static final String SAFEPOINT_STATE = "_ZN20SafepointSynchronize6_stateE";
  static final String RETURN_BARRIER = "_ZN12StubRoutines19_cont_returnBarrierE";

  public static final Set<String> NAMES =
      Set.of(
          MARKING_EPOCH,
          SWEEPS,
          REDEFINITIONS,
          COMPILATIONS,
          STUB_LIST,
          SAFEPOINT_STATE,
          RETURN_BARRIER);

  private Statics() {}
}
