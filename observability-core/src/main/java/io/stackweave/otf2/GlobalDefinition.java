package io.stackweave.otf2;

import java.util.List;

/**
 * A record of an archive's global definitions. There is one type for each kind in OTF2 3.0, with
 * the fields of its C callback, in the same order.
 *
 * <p>{@code self} is a definition's id among those of its kind. Names, files, descriptions and
 * units are ids of {@link StringDef}s. Enumerations and flags keep OTF2's numbers. Java has no
 * unsigned types, so a 32-bit or 64-bit field with its top bit set is negative.
 */
public sealed interface GlobalDefinition {
  /** A reference to nothing, or an unknown value, in a field of 32 or 64 bits. */
  int UNDEFINED = -1;

  /** A record of a kind that OTF2 3.0 lacks, at an offset in the definitions file. */
  record Unknown(int kind, long offset, int length) implements GlobalDefinition {}

  /** The timer's ticks per second, the span of the events, and when that began since the epoch. */
  record ClockProperties(
      long timerResolution, long globalOffset, long traceLength, long realtimeTimestamp)
      implements GlobalDefinition {}

  /** A parallel programming model that the trace uses. */
  record Paradigm(int paradigm, int name, int paradigmClass) implements GlobalDefinition {}

  /** A property of a {@link Paradigm}. */
  record ParadigmProperty(int paradigm, int property, AttributeValue value)
      implements GlobalDefinition {}

  /** An I/O interface that the trace uses. Each property has the value at the same index. */
  record IoParadigm(
      int self,
      int identification,
      int name,
      int ioParadigmClass,
      int flags,
      List<Integer> properties,
      List<AttributeValue> values)
      implements GlobalDefinition {}

  /** OTF2's String definition. */
  record StringDef(int self, String text) implements GlobalDefinition {}

  /** A value that events can carry. */
  record Attribute(int self, int name, int description, int type) implements GlobalDefinition {}

  /** A machine, or a part or a set of machines. */
  record SystemTreeNode(int self, int name, int className, int parent)
      implements GlobalDefinition {}

  /** A process. */
  record LocationGroup(
      int self, int name, int type, int systemTreeParent, int creatingLocationGroup)
      implements GlobalDefinition {}

  /** A thread, or another source of events. */
  record Location(long self, int name, int type, long numberOfEvents, int locationGroup)
      implements GlobalDefinition {}

  /** A method, a function or another stretch of code. */
  record Region(
      int self,
      int name,
      int canonicalName,
      int description,
      int role,
      int paradigm,
      int flags,
      int sourceFile,
      int beginLineNumber,
      int endLineNumber)
      implements GlobalDefinition {}

  /** Where one region calls another. Deprecated since OTF2 2.0. */
  record Callsite(int self, int sourceFile, int lineNumber, int enteredRegion, int leftRegion)
      implements GlobalDefinition {}

  /** A node of a profile's call tree. */
  record Callpath(int self, int parent, int region) implements GlobalDefinition {}

  /** A set of locations, regions, metrics or ranks. */
  record Group(int self, int name, int type, int paradigm, int flags, List<Long> members)
      implements GlobalDefinition {}

  /** One measured quantity. */
  record MetricMember(
      int self,
      int name,
      int description,
      int metricType,
      int mode,
      int valueType,
      int base,
      long exponent,
      int unit)
      implements GlobalDefinition {}

  /** Quantities that are recorded together. */
  record MetricClass(int self, List<Integer> members, int occurrence, int recorderKind)
      implements GlobalDefinition {}

  /** A {@link MetricClass} that one location records for a wider scope. */
  record MetricInstance(int self, int metricClass, long recorder, int metricScope, long scope)
      implements GlobalDefinition {}

  /** A communicator. */
  record Comm(int self, int name, int group, int parent, int flags) implements GlobalDefinition {}

  /** A parameter of regions. */
  record Parameter(int self, int name, int type) implements GlobalDefinition {}

  /** A window for remote memory access. */
  record RmaWin(int self, int name, int comm, int flags) implements GlobalDefinition {}

  /** A location that records a {@link MetricClass}. */
  record MetricClassRecorder(int metric, long recorder) implements GlobalDefinition {}

  /** A property of a {@link SystemTreeNode}. */
  record SystemTreeNodeProperty(int systemTreeNode, int name, AttributeValue value)
      implements GlobalDefinition {}

  /** What a {@link SystemTreeNode} is, such as a socket or a core. */
  record SystemTreeNodeDomain(int systemTreeNode, int domain) implements GlobalDefinition {}

  /** A property of a {@link LocationGroup}. */
  record LocationGroupProperty(int locationGroup, int name, AttributeValue value)
      implements GlobalDefinition {}

  /** A property of a {@link Location}. */
  record LocationProperty(long location, int name, AttributeValue value)
      implements GlobalDefinition {}

  /** One dimension of a {@link CartTopology}. */
  record CartDimension(int self, int name, int size, int periodicity) implements GlobalDefinition {}

  /** A Cartesian arrangement of a communicator's ranks. */
  record CartTopology(int self, int name, int communicator, List<Integer> dimensions)
      implements GlobalDefinition {}

  /** A rank's place in a {@link CartTopology}. */
  record CartCoordinate(int cartTopology, int rank, List<Integer> coordinates)
      implements GlobalDefinition {}

  /** A file and a line. */
  record SourceCodeLocation(int self, int file, int lineNumber) implements GlobalDefinition {}

  /** A frame under its caller's calling context. */
  record CallingContext(int self, int region, int sourceCodeLocation, int parent)
      implements GlobalDefinition {}

  /** A property of a {@link CallingContext}. */
  record CallingContextProperty(int callingContext, int name, AttributeValue value)
      implements GlobalDefinition {}

  /** What causes samples: one for each {@code period * base^exponent} seconds or counts. */
  record InterruptGenerator(int self, int name, int mode, int base, long exponent, long period)
      implements GlobalDefinition {}

  /** A property of an {@link IoRegularFile} or an {@link IoDirectory}. */
  record IoFileProperty(int ioFile, int name, AttributeValue value) implements GlobalDefinition {}

  /** A file that the program used. */
  record IoRegularFile(int self, int name, int scope) implements GlobalDefinition {}

  /** A directory that the program used. */
  record IoDirectory(int self, int name, int scope) implements GlobalDefinition {}

  /** An open file. */
  record IoHandle(int self, int name, int file, int ioParadigm, int flags, int comm, int parent)
      implements GlobalDefinition {}

  /** The state of an {@link IoHandle} that was open before the trace began. */
  record IoPreCreatedHandleState(int ioHandle, int mode, int statusFlags)
      implements GlobalDefinition {}

  /** A parameter's value on a {@link Callpath}. */
  record CallpathParameter(int callpath, int parameter, AttributeValue value)
      implements GlobalDefinition {}

  /** A communicator between two groups. */
  record InterComm(int self, int name, int groupA, int groupB, int commonCommunicator, int flags)
      implements GlobalDefinition {}
}
