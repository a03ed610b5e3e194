package io.stackweave.internal.output.otf2;

import io.stackweave.internal.definitions.ThreadState;
import java.util.List;

/**
 * The names under which an archive keeps what OTF2 has no field for. Saved files depend on them:
 * add to them freely, since readers skip a name that they do not know, and change none.
 */
final class Schema {
  /** Raised only by a change that earlier readers would misread. */
  static final int VERSION = 1;

  // Properties of the anchor.
  static final String FORMAT_VERSION = "STACKWEAVE::FORMAT_VERSION";
  static final String EVENTS = "STACKWEAVE::EVENTS";
  static final String SAMPLES = "samples";
  static final String ENTER_LEAVE = "enter-leave";
  static final String DEFINITIONS_CRC = "STACKWEAVE::DEFINITIONS_CRC32";

  // Properties of the process. Notes, marks and modules are numbered: note.0, module.0.name.
  static final String ID = "capture.id";
  static final String START = "capture.start";
  static final String DURATION = "capture.duration";
  static final String LOST = "capture.lost";
  static final String REASON = "capture.reason";
  static final String THREADS = "capture.threads";
  static final String CONTEXTS = "capture.contexts";
  static final String NOTE = "note.";
  static final String MARK = "mark.";
  static final String COUNTER = "counter.";
  static final String PID = "process.pid";
  static final String PROCESS_CPU = "process.cpu";
  static final String VM = "process.vm";
  static final String MODULE_PREFIX = "module.";
  static final String MODULE_NAME = ".name";
  static final String MODULE_PATH = ".path";
  static final String MODULE_BUILD_ID = ".build.id";
  static final String MODULE_HASH = ".hash";
  static final String MODULE_START = ".start";
  static final String MODULE_LIMIT = ".limit";
  static final String MODULE_OFFSET = ".offset";

  /** How the first releases marked a capture whose samples have no times. */
  static final String UNTIMED_NOTE = "The file that this came from has no times for its samples.";

  // Properties of a location.
  static final String TID = "os.tid";
  static final String JAVA_ID = "java.id";
  static final String DAEMON = "java.daemon";
  static final String PRIORITY = "java.priority";
  static final String THREAD_CPU = "thread.cpu";
  static final String EVENTS_CRC = "events.crc32";

  /** Of the process and of a location. */
  static final String PROPERTY_PREFIX = "property.";

  // Properties of a calling context.
  static final String FRAME = "frame";
  static final String KIND = "kind";
  static final String INLINED = "inlined";
  static final String BCI = "bci";
  static final String TIER = "jit.tier";
  static final String ADDRESS = "address";
  static final String MODULE = "module";
  static final String LINE = "line";
  static final String OWNER = "class.owner";
  static final String SOURCE = "class.source";

  // Ids of a sample's attributes.
  static final int INDEX = 0;
  static final int STATE = 1;
  static final int WEIGHT = 2;
  static final int TRACE_HIGH = 3;
  static final int TRACE_LOW = 4;
  static final int SPAN = 5;
  static final int VIRTUAL_THREAD = 6;
  static final int ATTRIBUTES = 7;

  /** An archive's first strings, so that events can be written before the definitions. */
  static final List<ThreadState> STATE_STRINGS = List.of(ThreadState.values());

  private Schema() {}
}
