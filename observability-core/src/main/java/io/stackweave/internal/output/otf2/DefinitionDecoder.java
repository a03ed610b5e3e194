package io.stackweave.internal.output.otf2;

import static io.stackweave.otf2.GlobalDefinition.UNDEFINED;

import io.stackweave.internal.spi.ArchiveOpener;
import io.stackweave.otf2.AttributeValue;
import io.stackweave.otf2.GlobalDefinition;
import io.stackweave.otf2.GlobalDefinition.Attribute;
import io.stackweave.otf2.GlobalDefinition.CallingContext;
import io.stackweave.otf2.GlobalDefinition.CallingContextProperty;
import io.stackweave.otf2.GlobalDefinition.Callpath;
import io.stackweave.otf2.GlobalDefinition.CallpathParameter;
import io.stackweave.otf2.GlobalDefinition.Callsite;
import io.stackweave.otf2.GlobalDefinition.CartCoordinate;
import io.stackweave.otf2.GlobalDefinition.CartDimension;
import io.stackweave.otf2.GlobalDefinition.CartTopology;
import io.stackweave.otf2.GlobalDefinition.ClockProperties;
import io.stackweave.otf2.GlobalDefinition.Comm;
import io.stackweave.otf2.GlobalDefinition.Group;
import io.stackweave.otf2.GlobalDefinition.InterComm;
import io.stackweave.otf2.GlobalDefinition.InterruptGenerator;
import io.stackweave.otf2.GlobalDefinition.IoDirectory;
import io.stackweave.otf2.GlobalDefinition.IoFileProperty;
import io.stackweave.otf2.GlobalDefinition.IoHandle;
import io.stackweave.otf2.GlobalDefinition.IoParadigm;
import io.stackweave.otf2.GlobalDefinition.IoPreCreatedHandleState;
import io.stackweave.otf2.GlobalDefinition.IoRegularFile;
import io.stackweave.otf2.GlobalDefinition.Location;
import io.stackweave.otf2.GlobalDefinition.LocationGroup;
import io.stackweave.otf2.GlobalDefinition.LocationGroupProperty;
import io.stackweave.otf2.GlobalDefinition.LocationProperty;
import io.stackweave.otf2.GlobalDefinition.MetricClass;
import io.stackweave.otf2.GlobalDefinition.MetricClassRecorder;
import io.stackweave.otf2.GlobalDefinition.MetricInstance;
import io.stackweave.otf2.GlobalDefinition.MetricMember;
import io.stackweave.otf2.GlobalDefinition.Paradigm;
import io.stackweave.otf2.GlobalDefinition.ParadigmProperty;
import io.stackweave.otf2.GlobalDefinition.Parameter;
import io.stackweave.otf2.GlobalDefinition.Region;
import io.stackweave.otf2.GlobalDefinition.RmaWin;
import io.stackweave.otf2.GlobalDefinition.SourceCodeLocation;
import io.stackweave.otf2.GlobalDefinition.StringDef;
import io.stackweave.otf2.GlobalDefinition.SystemTreeNode;
import io.stackweave.otf2.GlobalDefinition.SystemTreeNodeDomain;
import io.stackweave.otf2.GlobalDefinition.SystemTreeNodeProperty;
import io.stackweave.otf2.GlobalDefinition.Unknown;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a global definitions file, record by record. Java evaluates arguments from left to right,
 * so a constructor call that reads its arguments spells out the layout on disk.
 */
public final class DefinitionDecoder implements ArchiveOpener.Records<GlobalDefinition> {
  private interface Field<T> {
    T read() throws IOException;
  }

  private final ChunkReader in;
  private final long expected;
  private long count;
  private boolean ended;
  private @Nullable IOException failure;

  DefinitionDecoder(ChunkReader in, long expected) {
    this.in = in;
    this.expected = expected;
  }

  /** Returns the next definition, or null at the end. */
  @Override
  public @Nullable GlobalDefinition next() throws IOException {
    if (failure != null) {
      throw failure;
    }
    try {
      int id = ended ? Otf2.END_OF_FILE : in.nextRecord();
      if (id != Otf2.END_OF_FILE) {
        count++;
        return decode(id, in.length());
      }
      ended = true;
      if (count != expected) {
        throw in.fault("the file has " + count + " definitions, and the anchor says " + expected);
      }
      return null;
    } catch (IOException e) {
      failure = e;
      throw e;
    }
  }

  ChunkReader input() {
    return in;
  }

  @Override
  public void close() throws IOException {
    failure = new IOException("The reader is closed");
    in.close();
  }

  private GlobalDefinition decode(int id, int length) throws IOException {
    return switch (id) {
      case Otf2.CLOCK_PROPERTIES ->
          new ClockProperties(in.c64(), in.c64(), in.c64(), in.hasMore() ? in.c64() : UNDEFINED);
      case Otf2.PARADIGM -> new Paradigm(in.u8(), in.c32(), in.u8());
      case Otf2.PARADIGM_PROPERTY -> new ParadigmProperty(in.u8(), in.u8(), in.value());
      case Otf2.IO_PARADIGM -> ioParadigm();
      case Otf2.STRING -> new StringDef(in.c32(), in.string());
      case Otf2.ATTRIBUTE -> attribute();
      case Otf2.SYSTEM_TREE_NODE -> new SystemTreeNode(in.c32(), in.c32(), in.c32(), in.c32());
      case Otf2.LOCATION_GROUP ->
          new LocationGroup(in.c32(), in.c32(), in.u8(), in.c32(), c32Or(UNDEFINED));
      case Otf2.LOCATION -> new Location(in.c64(), in.c32(), in.u8(), in.c64(), in.c32());
      case Otf2.REGION -> region();
      case Otf2.CALLSITE -> new Callsite(in.c32(), in.c32(), in.c32(), in.c32(), in.c32());
      case Otf2.CALLPATH -> new Callpath(in.c32(), in.c32(), in.c32());
      case Otf2.GROUP -> group();
      case Otf2.METRIC_MEMBER ->
          new MetricMember(
              in.c32(), in.c32(), in.c32(), in.u8(), in.u8(), in.u8(), in.u8(), in.c64(), in.c32());
      case Otf2.METRIC_CLASS ->
          new MetricClass(in.c32(), list(in.u8(), in::c32), in.u8(), u8OrZero());
      case Otf2.METRIC_INSTANCE ->
          new MetricInstance(in.c32(), in.c32(), in.c64(), in.u8(), in.c64());
      case Otf2.COMM -> new Comm(in.c32(), in.c32(), in.c32(), in.c32(), c32Or(0));
      case Otf2.PARAMETER -> new Parameter(in.c32(), in.c32(), in.u8());
      case Otf2.RMA_WIN ->
          new RmaWin(in.c32(), in.c32(), in.c32(), c32Or(Otf2.RMA_WIN_CREATE_DESTROY_EVENTS));
      case Otf2.METRIC_CLASS_RECORDER -> new MetricClassRecorder(in.c32(), in.c64());
      case Otf2.SYSTEM_TREE_NODE_PROPERTY ->
          new SystemTreeNodeProperty(in.c32(), in.c32(), stringOrValue());
      case Otf2.SYSTEM_TREE_NODE_DOMAIN -> new SystemTreeNodeDomain(in.c32(), in.u8());
      case Otf2.LOCATION_GROUP_PROPERTY ->
          new LocationGroupProperty(in.c32(), in.c32(), stringOrValue());
      case Otf2.LOCATION_PROPERTY -> new LocationProperty(in.c64(), in.c32(), stringOrValue());
      case Otf2.CART_DIMENSION -> new CartDimension(in.c32(), in.c32(), in.c32(), in.u8());
      case Otf2.CART_TOPOLOGY ->
          new CartTopology(in.c32(), in.c32(), in.c32(), list(in.u8(), in::c32));
      case Otf2.CART_COORDINATE -> new CartCoordinate(in.c32(), in.c32(), list(in.u8(), in::c32));
      case Otf2.SOURCE_CODE_LOCATION -> new SourceCodeLocation(in.c32(), in.c32(), in.c32());
      case Otf2.CALLING_CONTEXT -> new CallingContext(in.c32(), in.c32(), in.c32(), in.c32());
      case Otf2.CALLING_CONTEXT_PROPERTY ->
          new CallingContextProperty(in.c32(), in.c32(), in.value());
      case Otf2.INTERRUPT_GENERATOR ->
          new InterruptGenerator(in.c32(), in.c32(), in.u8(), in.u8(), in.c64(), in.c64());
      case Otf2.IO_FILE_PROPERTY -> new IoFileProperty(in.c32(), in.c32(), in.value());
      case Otf2.IO_REGULAR_FILE -> new IoRegularFile(in.c32(), in.c32(), in.c32());
      case Otf2.IO_DIRECTORY -> new IoDirectory(in.c32(), in.c32(), in.c32());
      case Otf2.IO_HANDLE ->
          new IoHandle(in.c32(), in.c32(), in.c32(), in.u8(), in.c32(), in.c32(), in.c32());
      case Otf2.IO_PRE_CREATED_HANDLE_STATE ->
          new IoPreCreatedHandleState(in.c32(), in.u8(), in.c32());
      case Otf2.CALLPATH_PARAMETER -> new CallpathParameter(in.c32(), in.c32(), in.value());
      case Otf2.INTER_COMM ->
          new InterComm(in.c32(), in.c32(), in.c32(), in.c32(), in.c32(), in.c32());
      default -> new Unknown(id, in.recordOffset(), length);
    };
  }

  private IoParadigm ioParadigm() throws IOException {
    int self = in.u8();
    int identification = in.c32();
    int name = in.c32();
    int paradigmClass = in.u8();
    int flags = in.c32();
    List<Integer> keys = new ArrayList<>();
    List<AttributeValue> values = new ArrayList<>();
    for (int left = in.u8(); left > 0; left--) {
      keys.add(in.u8());
      values.add(in.value());
    }
    return new IoParadigm(
        self, identification, name, paradigmClass, flags, List.copyOf(keys), List.copyOf(values));
  }

  private Attribute attribute() throws IOException {
    int self = in.c32();
    int name = in.c32();
    int type = in.u8();
    return new Attribute(self, name, c32Or(UNDEFINED), type);
  }

  private Region region() throws IOException {
    int self = in.c32();
    int name = in.c32();
    int description = in.c32();
    in.u8(); // The region type of OTF2 1.0.
    int file = in.c32();
    int begin = in.c32();
    int end = in.c32();
    return new Region(
        self, name, c32Or(name), description, u8OrZero(), u8OrZero(), c32Or(0), file, begin, end);
  }

  private Group group() throws IOException {
    int self = in.c32();
    int name = in.c32();
    in.u8(); // The group type of OTF2 1.1.
    List<Long> members = list(in.c32(), in::c64);
    return new Group(self, name, u8OrZero(), u8OrZero(), c32Or(0), members);
  }

  /** Before OTF2 2.0, a property was always a string. */
  private AttributeValue stringOrValue() throws IOException {
    int string = in.c32();
    return in.hasMore() ? in.value() : new AttributeValue(AttributeValue.STRING, string);
  }

  private int c32Or(int absent) throws IOException {
    return in.hasMore() ? in.c32() : absent;
  }

  private int u8OrZero() throws IOException {
    return in.hasMore() ? in.u8() : 0;
  }

  /** Grows as it reads, so that a false count costs no more than the record's length. */
  private static <T> List<T> list(int count, Field<T> element) throws IOException {
    List<T> list = new ArrayList<>();
    while (list.size() < Integer.toUnsignedLong(count)) {
      list.add(element.read());
    }
    return List.copyOf(list);
  }
}
