package io.stackweave.internal.heap.hprof;

import io.stackweave.internal.heap.graph.Catalog;
import io.stackweave.internal.heap.graph.HeapSource;
import io.stackweave.internal.target.Unreadable;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongConsumer;

/** The roots that a heap dump lists, with the names of their threads and frames. */
final class HprofRoots {
  private final HprofBytes in;
  private final HprofIndex index;
  private final HprofObjects objects;
  private final Catalog catalog;
  private final Map<Long, String> threadNames = new HashMap<>();

  HprofRoots(HprofBytes in, HprofIndex index, HprofObjects objects, Catalog catalog) {
    this.in = in;
    this.index = index;
    this.objects = objects;
    this.catalog = catalog;
  }

  void report(HeapSource.References roots) {
    forEach(
        place -> {
          if (in.u1(place) == HprofIndex.THREAD) {
            threadNames.put(in.u4(place + 1 + in.idBytes), nameOf(in.id(place + 1)));
          }
        });
    forEach(place -> roots.reference(in.id(place + 1), link(place)));
  }

  private void forEach(LongConsumer action) {
    for (long root = 0; root < index.rootCount; root++) {
      action.accept(index.roots.getLong(Long.BYTES * root));
    }
  }

  private int link(long place) {
    long rest = place + 1 + in.idBytes;
    return switch (in.u1(place)) {
      case HprofIndex.JNI_GLOBAL -> catalog.jniGlobal;
      case HprofIndex.STICKY_CLASS -> catalog.lastingClass;
      case HprofIndex.THREAD -> catalog.thread(thread(rest));
      case HprofIndex.JAVA_FRAME, HprofIndex.JNI_LOCAL ->
          catalog.local(thread(rest), method(in.u4(rest), in.u4(rest + 4)));
      case HprofIndex.NATIVE_STACK, HprofIndex.THREAD_BLOCK -> catalog.local(thread(rest), "");
      // Whoever holds a lock has its object in a frame too.
      case HprofIndex.MONITOR -> catalog.weak;
      default -> catalog.vmRoot;
    };
  }

  private String thread(long serialAt) {
    return threadNames.getOrDefault(in.u4(serialAt), "");
  }

  private String nameOf(long thread) {
    try {
      return objects.text(in.id(objects.field(thread, "name")));
    } catch (Unreadable missing) {
      return "";
    }
  }

  private String method(long threadSerial, long depth) {
    try {
      Long trace = index.traces.get(threadSerial);
      Long frame =
          trace == null || depth >= in.u4(trace + 8)
              ? null
              : index.frames.get(in.id(trace + 12 + in.idBytes * depth));
      return frame == null
          ? ""
          : index.className(index.classSerials.get(in.u4(frame + 4L * in.idBytes)))
              + "."
              + index.text(in.id(frame + in.idBytes));
    } catch (Unreadable damaged) {
      return "";
    }
  }
}
