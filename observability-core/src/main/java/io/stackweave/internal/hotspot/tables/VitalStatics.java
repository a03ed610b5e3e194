package io.stackweave.internal.hotspot.tables;

import java.util.List;
import java.util.stream.Stream;

/** Those {@link Statics} that tell of the VM's health. No release has them all. */
public final class VitalStatics {
  public static final String START_TIME = "_ZL18initial_time_count";
  public static final String SAFEPOINT_BEGAN =
      "_ZN16SafepointTracing29_last_safepoint_begin_time_nsE";
  public static final String SAFEPOINT_REACHED =
      "_ZN16SafepointTracing28_last_safepoint_sync_time_nsE";
  public static final String SAFEPOINT_ENDED =
      "_ZN16SafepointTracing27_last_safepoint_end_time_nsE";
  public static final String SAFEPOINT_TYPE = "_ZN16SafepointTracing13_current_typeE";
  public static final String OPERATION_NAMES = "_ZN12VM_Operation6_namesE";
  public static final String HEAP_AFTER_COLLECTION = "_ZN8Universe21_heap_used_at_last_gcE";
  public static final String CODE_CACHE_FULL = "_ZN9CodeCache19_codemem_full_countE";
  public static final String COMPILING = "_ZN13CompileBroker24_should_compile_new_jobsE";
  public static final String DEOPTIMIZATIONS = "_ZN14Deoptimization20_deoptimization_histE";

  public static final List<String> LAST_SAFEPOINT =
      List.of(SAFEPOINT_BEGAN, SAFEPOINT_REACHED, SAFEPOINT_ENDED, SAFEPOINT_TYPE, OPERATION_NAMES);

  /** The words in use, of classes and of all else: up to JDK 15, then up to 23, and since. */
  public static final List<String> METASPACE_WORD_PAIRS =
      List.of("_ZN12MetaspaceAux11_used_wordsE", "_ZN14MetaspaceUtils11_used_wordsE");

  public static final List<String> METASPACE_WORDS =
      List.of(
          "_ZN9metaspace15RunningCounters19_used_class_counterE",
          "_ZN9metaspace15RunningCounters22_used_nonclass_counterE");
  public static final List<String> METASPACE_CONTEXTS =
      List.of(
          "_ZN9metaspace16MetaspaceContext20_class_space_contextE",
          "_ZN9metaspace16MetaspaceContext23_nonclass_space_contextE");

  public static final List<String> NAMES =
      Stream.of(
              LAST_SAFEPOINT,
              METASPACE_WORD_PAIRS,
              METASPACE_WORDS,
              METASPACE_CONTEXTS,
              List.of(
                  START_TIME, HEAP_AFTER_COLLECTION, CODE_CACHE_FULL, COMPILING, DEOPTIMIZATIONS))
          .flatMap(List::stream)
          .toList();

  private VitalStatics() {}
}
