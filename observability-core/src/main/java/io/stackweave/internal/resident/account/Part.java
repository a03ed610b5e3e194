package io.stackweave.internal.resident.account;

import java.util.Locale;

/** What resident memory is used for. Each byte is in one part. */
public enum Part {
  JAVA_HEAP("Java objects, and garbage"),
  JAVA_HEAP_ALIASES("The same heap, which ZGC maps thrice; it takes no memory"),
  GC_TABLES("The collector's card tables and bitmaps"),
  METASPACE("Loaded classes"),
  CLASS_ARCHIVE("Classes that are mapped from a CDS archive"),
  CODE_CACHE("Compiled code"),
  THREAD_STACKS("The pages of their stacks that threads have touched"),
  DIRECT_BUFFERS("From ByteBuffer.allocateDirect"),
  MALLOC_USED("In use by native libraries, Unsafe and the JVM itself"),
  MALLOC_FREE("Freed, but kept by the allocator"),
  MALLOC("In use or freed, which cannot be told apart"),
  LIBRARIES("The code and data of native libraries and the JDK"),
  MAPPED_FILES("Files and shared memory"),
  UNKNOWN("Mapped by code that is not known");

  private final String meaning;

  Part(String meaning) {
    this.meaning = meaning;
  }

  public String meaning() {
    return meaning;
  }

  /** As in {@code java-heap}. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
