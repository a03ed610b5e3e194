package io.stackweave.internal.output.jfr;

import java.util.List;

/**
 * The types that our files declare. Names and the order of fields are the JDK's, since
 * async-profiler's converter reads fields by position.
 *
 * <p>A field reads {@code name TYPE}. A star marks a key into the type's pool of constants, and
 * brackets an array. An annotation may follow, as {@code TYPE} or {@code TYPE=value}.
 */
enum JfrType {
  BOOLEAN(Kind.PLAIN, "boolean", ""),
  INT(Kind.PLAIN, "int", ""),
  LONG(Kind.PLAIN, "long", ""),
  STRING(Kind.PLAIN, "java.lang.String", ""),

  LABEL(Kind.ANNOTATION, "jdk.jfr.Label", "value STRING"),
  CATEGORY(Kind.ANNOTATION, "jdk.jfr.Category", "value STRING[]"),
  CONTENT_TYPE(Kind.ANNOTATION, "jdk.jfr.ContentType", ""),
  TIMESTAMP(Kind.UNIT, "jdk.jfr.Timestamp", "value STRING"),
  TIMESPAN(Kind.UNIT, "jdk.jfr.Timespan", "value STRING"),
  DATA_AMOUNT(Kind.UNIT, "jdk.jfr.DataAmount", "value STRING"),
  ADDRESS(Kind.UNIT, "jdk.jfr.MemoryAddress", ""),

  SYMBOL(Kind.WRAPPER, "jdk.types.Symbol", "string STRING"),
  FRAME_TYPE(Kind.WRAPPER, "jdk.types.FrameType", "description STRING"),
  THREAD_STATE(Kind.WRAPPER, "jdk.types.ThreadState", "name STRING"),
  THREAD(
      Kind.PLAIN,
      "java.lang.Thread",
      "osName STRING, osThreadId LONG, javaName STRING, javaThreadId LONG, virtual BOOLEAN"),
  CLASS_LOADER(Kind.PLAIN, "jdk.types.ClassLoader", "type CLASS*, name SYMBOL*"),
  PACKAGE(Kind.PLAIN, "jdk.types.Package", "name SYMBOL*"),
  CLASS(
      Kind.PLAIN,
      "java.lang.Class",
      "classLoader CLASS_LOADER*, name SYMBOL*, package PACKAGE*, modifiers INT"),
  METHOD(
      Kind.PLAIN,
      "jdk.types.Method",
      "type CLASS*, name SYMBOL*, descriptor SYMBOL*, modifiers INT, hidden BOOLEAN"),
  STACK_FRAME(
      Kind.PLAIN,
      "jdk.types.StackFrame",
      "method METHOD*, lineNumber INT, bytecodeIndex INT, type FRAME_TYPE*"),
  STACK_TRACE(Kind.PLAIN, "jdk.types.StackTrace", "truncated BOOLEAN, frames STACK_FRAME[]"),

  EXECUTION_SAMPLE(
      Kind.EVENT,
      "jdk.ExecutionSample",
      "sampledThread THREAD*, stackTrace STACK_TRACE*, state THREAD_STATE*"),
  ALLOCATION_SAMPLE(
      Kind.EVENT,
      "jdk.ObjectAllocationSample",
      "eventThread THREAD*, stackTrace STACK_TRACE*, objectClass CLASS*,"
          + " weight LONG DATA_AMOUNT=BYTES"),
  MONITOR_ENTER(
      Kind.EVENT,
      "jdk.JavaMonitorEnter",
      "duration LONG TIMESPAN=TICKS, eventThread THREAD*, stackTrace STACK_TRACE*,"
          + " monitorClass CLASS*, previousOwner THREAD*, address LONG ADDRESS"),
  THREAD_PARK(
      Kind.EVENT,
      "jdk.ThreadPark",
      "duration LONG TIMESPAN=TICKS, eventThread THREAD*, stackTrace STACK_TRACE*,"
          + " parkedClass CLASS*, timeout LONG TIMESPAN=NANOSECONDS,"
          + " until LONG TIMESTAMP=MILLISECONDS_SINCE_EPOCH, address LONG ADDRESS"),
  /** This and the next two are async-profiler's, since the JDK has no such events. */
  MALLOC(
      Kind.EVENT,
      "profiler.Malloc",
      "eventThread THREAD*, stackTrace STACK_TRACE*, address LONG ADDRESS,"
          + " size LONG DATA_AMOUNT=BYTES"),
  FREE(
      Kind.EVENT,
      "profiler.Free",
      "eventThread THREAD*, stackTrace STACK_TRACE*, address LONG ADDRESS"),
  LIVE_OBJECT(
      Kind.EVENT,
      "profiler.LiveObject",
      "eventThread THREAD*, stackTrace STACK_TRACE*, objectClass CLASS*,"
          + " allocationSize LONG DATA_AMOUNT=BYTES, allocationTime LONG TIMESTAMP=TICKS"),
  COUNTED_SAMPLE(
      Kind.EVENT,
      JfrWriter.COUNTED_SAMPLE,
      "eventThread THREAD*, stackTrace STACK_TRACE*, weight LONG"),
  ACTIVE_SETTING(Kind.EVENT, "jdk.ActiveSetting", "id LONG, name STRING, value STRING"),
  CAPTURE(
      Kind.EVENT,
      JfrWriter.CAPTURE,
      "duration LONG TIMESPAN=TICKS, event STRING, interval LONG, holders BOOLEAN, lost LONG,"
          + " processCpuTime LONG TIMESPAN=NANOSECONDS, uncoveredCpuTime LONG TIMESPAN=NANOSECONDS,"
          + " reason STRING, notes STRING, host STRING, pid LONG, vm STRING, properties STRING");

  /** Readers take 0 for the metadata, 1 for constants, and 76 for the start of the next chunk. */
  private static final int FIRST_ID = 100;

  enum Kind {
    PLAIN,
    /** Readers show its one field in its place. */
    WRAPPER,
    ANNOTATION,
    /** An annotation that gives a number its meaning. */
    UNIT,
    /** Its first field is the start time. */
    EVENT
  }

  final Kind kind;
  final String typeName;
  private final String fields;

  JfrType(Kind kind, String typeName, String fields) {
    this.kind = kind;
    this.typeName = typeName;
    this.fields = kind == Kind.EVENT ? "startTime LONG TIMESTAMP=TICKS, " + fields : fields;
  }

  @SuppressWarnings("EnumOrdinal") // Each file declares its own ids.
  int id() {
    return FIRST_ID + ordinal();
  }

  List<String> fields() {
    return fields.isEmpty() ? List.of() : List.of(fields.split(", ", -1));
  }
}
