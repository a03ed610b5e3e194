package io.stackweave.internal.resident.report;

import io.stackweave.internal.resident.account.Part;

/** How to look into a part that grows. */
public final class NextStep {
  private NextStep() {}

  public static String of(Part part, long pid) {
    String profile = "\"profile " + pid + " -e ";
    return switch (part) {
      case JAVA_HEAP, JAVA_HEAP_ALIASES ->
          "A heap grows up to -Xmx even without a leak. "
              + profile
              + "live --gc\" shows what stays.";
      case GC_TABLES -> "They grow with the heap, and then stay.";
      case METASPACE, CLASS_ARCHIVE ->
          "Classes are being loaded. \"jcmd "
              + pid
              + " VM.classloader_stats\" shows by which loaders.";
      case CODE_CACHE -> "The JIT compiler is at work. That ends at -XX:ReservedCodeCacheSize.";
      case THREAD_STACKS ->
          "There are more threads, or deeper calls. \"dump " + pid + " -g\" counts them by stack.";
      case DIRECT_BUFFERS, MALLOC_USED, MALLOC, UNKNOWN ->
          profile + "native-live\" shows the code that takes it.";
      case MALLOC_FREE ->
          "It is no leak. "
              + profile
              + "native-alloc\" shows the code that takes and frees it. Try MALLOC_ARENA_MAX=2, or"
              + " -XX:TrimNativeHeapInterval=5000 where the JVM has it.";
      case LIBRARIES, MAPPED_FILES ->
          "\"pmap -x " + pid + "\" lists the files. Those on a disk give way when memory is short.";
    };
  }
}
