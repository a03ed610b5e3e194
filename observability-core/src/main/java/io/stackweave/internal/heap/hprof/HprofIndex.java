package io.stackweave.internal.heap.hprof;

import io.stackweave.internal.heap.graph.AddressTable;
import io.stackweave.internal.heap.graph.Catalog;
import io.stackweave.internal.heap.scratch.Ints;
import io.stackweave.internal.heap.scratch.MappedFile;
import io.stackweave.internal.heap.scratch.Scratch;
import io.stackweave.internal.target.Unreadable;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One pass over a heap dump: where its names, roots and objects are. */
final class HprofIndex {
  static final int CLASS = 0x20, INSTANCE = 0x21, OBJECT_ARRAY = 0x22, PRIMITIVE_ARRAY = 0x23;
  static final int JNI_GLOBAL = 1, JNI_LOCAL = 2, JAVA_FRAME = 3, NATIVE_STACK = 4;
  static final int STICKY_CLASS = 5, THREAD_BLOCK = 6, MONITOR = 7, THREAD = 8, UNKNOWN_ROOT = 0xff;
  static final int NONE = -1;

  private static final int TEXT = 1, LOAD_CLASS = 2, FRAME = 4, TRACE = 5;
  private static final int DUMP = 0x0c, SEGMENT = 0x1c, END = 0x2c;
  private static final int RECORD_HEADER = 9;

  /** An entry has the object's place in the file, the next entry of its bucket, and its id. */
  private static final int ENTRY = 16, NEXT = 8, ID = 12;

  /** Only a file that was made to be slow has a longer one. */
  private static final int LONGEST_BUCKET = 1024;

  /** Places in the file, each of a record's body. */
  final AddressTable<Long> classNames = new AddressTable<>(), classSerials = new AddressTable<>();

  final AddressTable<Long> frames = new AddressTable<>(), traces = new AddressTable<>();

  /** Places in the file, each of a tag. */
  final List<Long> classes = new ArrayList<>();

  final MappedFile roots;
  long rootCount;
  int objectCount;

  /** Where reading had to stop, if the dump is not whole; otherwise -1. */
  long brokenAt = -1;

  private final HprofBytes in;
  private final Scratch scratch;
  private final AddressTable<Long> texts = new AddressTable<>();
  private final MappedFile entries;
  private final Ints buckets;
  private final long mask;
  private long position;

  HprofIndex(HprofBytes in, long first, Scratch scratch) {
    this.in = in;
    this.scratch = scratch;
    entries = scratch.file();
    roots = scratch.file();
    buckets = scratch.ints();
    position = first;
    try {
      brokenAt = readRecords() ? -1 : position;
    } catch (Unreadable cutOrDamaged) {
      brokenAt = position;
    }
    mask = 2L * Integer.highestOneBit(objectCount + 1) - 1;
    for (int entry = 0; entry < objectCount; entry++) {
      long bucket = bucket(address(entry));
      entries.putInt((long) ENTRY * entry + NEXT, buckets.get(bucket));
      buckets.set(bucket, entry + 1);
      scratch.step(entry);
    }
  }

  /** The entry of the object at an address, or {@link #NONE}. */
  int find(long address) {
    int entry = buckets.get(bucket(address)) - 1;
    for (int left = LONGEST_BUCKET; entry != NONE && address(entry) != address; left--) {
      entry = left == 0 ? NONE : entries.getInt((long) ENTRY * entry + NEXT) - 1;
    }
    return entry;
  }

  /** Of its tag. */
  long place(int entry) {
    return entries.getLong((long) ENTRY * entry);
  }

  long address(int entry) {
    return in.id(place(entry) + 1);
  }

  int id(int entry) {
    return entries.getInt((long) ENTRY * entry + ID);
  }

  void setId(int entry, int id) {
    entries.putInt((long) ENTRY * entry + ID, id);
  }

  String text(long id) {
    Long at = texts.get(id);
    return at == null
        ? "?"
        : new String(
            in.text(at + in.idBytes, in.u4(at - Integer.BYTES) - in.idBytes),
            StandardCharsets.UTF_8);
  }

  /** The name in the record that loads a class. */
  String className(@Nullable Long loadRecord) {
    return Catalog.spell(loadRecord == null ? "?" : text(in.id(loadRecord + 8 + in.idBytes)));
  }

  void close() {
    entries.close();
    buckets.file().close();
  }

  /** Neighbours in the heap stay neighbours in the table, which spares the processor's cache. */
  private long bucket(long address) {
    return ((address >>> 4) + (((address >>> 16) * 0x9E3779B97F4A7C15L) >>> 32)) & mask;
  }

  /** Returns whether the dump was whole. */
  private boolean readRecords() {
    for (long steps = 0; position < in.size; steps++) {
      scratch.step(steps);
      int tag = in.u1(position);
      long length = in.u4(position + 5);
      long body = position + RECORD_HEADER;
      if (tag == DUMP || tag == SEGMENT) {
        // An old JVM fills the length in afterwards, if it lives so long.
        boolean unfinished =
            length == 0 && body < in.size && in.u1(body) != END && in.u1(body) != tag;
        for (position = body; position < (unfinished ? in.size : body + length); ) {
          position = readPart(position);
        }
        if (tag == DUMP && !unfinished) {
          return true;
        }
      } else if (tag == END) {
        return true;
      } else {
        in.u1(body + length - 1);
        note(tag, body, length);
        position = body + length;
      }
    }
    return false;
  }

  private void note(int tag, long body, long length) {
    if (tag == TEXT && length >= in.idBytes) {
      texts.put(in.id(body), body);
    } else if (tag == LOAD_CLASS && length >= 8L + 2L * in.idBytes) {
      classSerials.put(in.u4(body), body);
      classNames.put(in.id(body + 4), body);
    } else if (tag == FRAME) {
      frames.put(in.id(body), body);
    } else if (tag == TRACE) {
      traces.put(in.u4(body + 4), body);
    }
  }

  /** Returns where the next part begins. */
  private long readPart(long at) {
    int tag = in.u1(at);
    long id = in.idBytes;
    long rest = at + 1 + id;
    long end =
        switch (tag) {
          case UNKNOWN_ROOT, STICKY_CLASS, MONITOR -> rest;
          case JNI_GLOBAL -> rest + id;
          case NATIVE_STACK, THREAD_BLOCK -> rest + 4;
          case JNI_LOCAL, JAVA_FRAME, THREAD -> rest + 8;
          case CLASS -> new HprofClass.Parts(in, at).end;
          case INSTANCE -> rest + 8 + id + in.u4(rest + 4 + id);
          case OBJECT_ARRAY -> rest + 8 + id + id * in.u4(rest + 4);
          case PRIMITIVE_ARRAY -> rest + 9 + in.sizeOf(in.u1(rest + 8)) * in.u4(rest + 4);
          default -> throw new Unreadable();
        };
    // An array of numbers is known by its length, even if the file ends within it.
    if (end > in.size && tag != PRIMITIVE_ARRAY && tag != OBJECT_ARRAY) {
      throw new Unreadable();
    }
    if (tag < CLASS || tag == UNKNOWN_ROOT) {
      roots.putLong(Long.BYTES * rootCount++, at);
    } else {
      in.u1(rest + (tag == OBJECT_ARRAY ? 7 + id : 0));
      entries.putLong((long) ENTRY * objectCount, at);
      Unreadable.within(++objectCount, 0, Integer.MAX_VALUE - 1L);
    }
    if (tag == CLASS) {
      classes.add(at);
    }
    scratch.step(objectCount + rootCount);
    return end;
  }
}
