package io.stackweave.internal.hotspot.tables;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What only libjvm's symbol table names. A stripped libjvm has none, and each use allows for that.
 */
public final class Statics {
  static final String MARKING_EPOCH = "_ZN9CodeCache9_gc_epochE";
  static final String SWEEPS = "_ZN14NMethodSweeper11_traversalsE";
  static final String REDEFINITIONS = "_ZN11JvmtiExport19_redefinition_countE";
  static final String COMPILATIONS = "_ZN13CompileBroker15_compilation_idE";
  public static final String STUB_LIST = "_ZN12StubCodeDesc5_listE";
  public static final String SAFEPOINT_STATE = "_ZN20SafepointSynchronize6_stateE";
  public static final String SAFEPOINTS = "_ZN20SafepointSynchronize18_safepoint_counterE";
  public static final String RETURN_BARRIER = "_ZN12StubRoutines19_cont_returnBarrierE";
  static final String ENTER_RETURN = "_ZN17ContinuationEntry10_return_pcE";
  public static final String YOUNG_GENERATION = "_ZN11ZGeneration6_youngE";
  public static final String OLD_GENERATION = "_ZN11ZGeneration4_oldE";

  public static final List<String> COMPACTION_TABLES =
      List.of("_ZN17PSParallelCompact12_mark_bitmapE", "_ZN17PSParallelCompact13_summary_dataE");

  public static final List<String> ZERO_FUNCTIONS =
      List.of(
          "_ZN15ZeroInterpreter12normal_entryEP6MethodlP10JavaThread",
          "_ZN15ZeroInterpreter12native_entryEP6MethodlP10JavaThread",
          "_ZN15ZeroInterpreter13invoke_methodEP6MethodPhP10JavaThread",
          "_ZN15ZeroInterpreter9main_loopEiP10JavaThread",
          "_ZN19BytecodeInterpreter3runILb0ELb0EEEvPS_",
          "_ZN19BytecodeInterpreter3runILb0ELb1EEEvPS_",
          "_ZN19BytecodeInterpreter3runILb1ELb0EEEvPS_",
          "_ZN19BytecodeInterpreter3runILb1ELb1EEEvPS_");

  public static final Set<String> NAMES =
      Stream.concat(
              Stream.of(ZERO_FUNCTIONS, COMPACTION_TABLES, Continuations.SYMBOLS)
                  .flatMap(Collection::stream),
              Stream.of(
                  MARKING_EPOCH,
                  SWEEPS,
                  REDEFINITIONS,
                  COMPILATIONS,
                  STUB_LIST,
                  SAFEPOINT_STATE,
                  SAFEPOINTS,
                  RETURN_BARRIER,
                  ENTER_RETURN,
                  YOUNG_GENERATION,
                  OLD_GENERATION))
          .collect(Collectors.toUnmodifiableSet());

  private Statics() {}
}
