package io.stackweave.internal.output.otf2;

/** The numbers of the OTF2 3.0 file format. */
final class Otf2 {
  static final int MIN_CHUNK = 256 << 10;
  static final int MAX_CHUNK = 16 << 20;
  static final int CHUNK_HEADER_BYTES = 18;
  static final int LITTLE_ENDIAN = 0x42;
  static final int BIG_ENDIAN = 0x23;

  /** As a record's length: a 64-bit one follows. As a compressed integer's: all bits are set. */
  static final int ESCAPE = 0xff;

  // Markers, in every file.
  static final int END_OF_CHUNK = 0;
  static final int END_OF_BUFFER = 1;
  static final int END_OF_FILE = 2;
  static final int CHUNK_HEADER = 3;

  // Events.
  static final int TIMESTAMP = 5;
  static final int ATTRIBUTE_LIST = 6;
  static final int ENTER = 12;
  static final int LEAVE = 13;
  static final int CALLING_CONTEXT_SAMPLE = 68;

  // Global definitions.
  static final int CLOCK_PROPERTIES = 5;
  static final int PARADIGM = 6;
  static final int PARADIGM_PROPERTY = 7;
  static final int IO_PARADIGM = 8;
  static final int STRING = 10;
  static final int ATTRIBUTE = 11;
  static final int SYSTEM_TREE_NODE = 12;
  static final int LOCATION_GROUP = 13;
  static final int LOCATION = 14;
  static final int REGION = 15;
  static final int CALLSITE = 16;
  static final int CALLPATH = 17;
  static final int GROUP = 18;
  static final int METRIC_MEMBER = 19;
  static final int METRIC_CLASS = 20;
  static final int METRIC_INSTANCE = 21;
  static final int COMM = 22;
  static final int PARAMETER = 23;
  static final int RMA_WIN = 24;
  static final int METRIC_CLASS_RECORDER = 25;
  static final int SYSTEM_TREE_NODE_PROPERTY = 26;
  static final int SYSTEM_TREE_NODE_DOMAIN = 27;
  static final int LOCATION_GROUP_PROPERTY = 28;
  static final int LOCATION_PROPERTY = 29;
  static final int CART_DIMENSION = 30;
  static final int CART_TOPOLOGY = 31;
  static final int CART_COORDINATE = 32;
  static final int SOURCE_CODE_LOCATION = 33;
  static final int CALLING_CONTEXT = 34;
  static final int CALLING_CONTEXT_PROPERTY = 35;
  static final int INTERRUPT_GENERATOR = 36;
  static final int IO_FILE_PROPERTY = 37;
  static final int IO_REGULAR_FILE = 38;
  static final int IO_DIRECTORY = 39;
  static final int IO_HANDLE = 40;
  static final int IO_PRE_CREATED_HANDLE_STATE = 41;
  static final int CALLPATH_PARAMETER = 42;
  static final int INTER_COMM = 43;

  // Values of enumerations.
  static final int TYPE_LOCATION = 13;
  static final int LAST_TYPE = 25;
  static final int GROUP_PROCESS = 1;
  static final int LOCATION_CPU_THREAD = 1;
  static final int ROLE_FUNCTION = 1;
  static final int ROLE_ARTIFICIAL = 31;
  static final int PARADIGM_SAMPLING = 21;
  static final int MODE_TIME = 0;
  static final int MODE_COUNT = 1;
  static final int BASE_DECIMAL = 1;
  static final int RMA_WIN_CREATE_DESTROY_EVENTS = 1;

  private Otf2() {}
}
