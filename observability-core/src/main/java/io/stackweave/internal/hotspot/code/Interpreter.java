package io.stackweave.internal.hotspot.code;

import io.stackweave.internal.arch.CodePatterns;
import io.stackweave.internal.arch.FrameSetup;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The template interpreter: a row of codelets, one for each bytecode and each kind of method entry.
 */
public final class Interpreter {
  private static final int MAX_CODELET = 1 << 20;
  private static final int CODE_ALIGNMENT = 32;

  private final Memory memory;
  private final CodePatterns patterns;
  private final long start;
  private final long end;
  private final long size;
  private final long description;
  private final long header;
  private final NavigableMap<Long, Codelet> codelets = new TreeMap<>();

  /** Where a codelet has no frame of its own. */
  public static final class Codelet {
    private final String name;
    private final long start;
    private final long end;
    private final boolean entry;
    private final FrameSetup setup;
    private final long[] exits;
    private final long[] innerFrames;

    private Codelet(
        String name,
        long start,
        long end,
        boolean entry,
        FrameSetup setup,
        long[] exits,
        long[] innerFrames) {
      this.name = name;
      this.start = start;
      this.end = end;
      this.entry = entry;
      this.setup = setup;
      this.exits = exits;
      this.innerFrames = innerFrames;
    }

    public String name() {
      return name;
    }

    public boolean contains(long pc) {
      return pc >= start && pc < end;
    }

    /** Only a method entry that is no intrinsic has one. */
    public FrameSetup setup() {
      return setup;
    }

    /**
     * Whether fp is the caller's at a pc, because the frame is not yet built or no longer there.
     */
    public boolean isFrameless(long pc) {
      return isIn(exits, pc) || (entry && (!setup.exists() || pc < setup.fpSet()));
    }

    /** Whether fp is that of a small frame, around a call, on top of the interpreted one. */
    public boolean isInInnerFrame(long pc) {
      return isIn(innerFrames, pc);
    }

    private static boolean isIn(long[] ranges, long pc) {
      for (int i = 0; i < ranges.length; i += 2) {
        if (pc >= ranges[i] && pc < ranges[i + 1]) {
          return true;
        }
      }
      return false;
    }
  }

  public Interpreter(Memory memory, VmStructs structs, CodePatterns patterns) {
    this.memory = memory;
    this.patterns = patterns;
    long queue = memory.word(structs.get("AbstractInterpreter::_code"));
    start = memory.word(queue + structs.get("StubQueue::_stub_buffer"));
    end = start + memory.i32(queue + structs.get("StubQueue::_queue_end"));
    size = structs.get("InterpreterCodelet::_size");
    description = structs.get("InterpreterCodelet::_description");
    header = structs.get("sizeof InterpreterCodelet");
  }

  public boolean contains(long pc) {
    return pc >= start && pc < end;
  }

  public Codelet codelet(long pc) {
    Map.Entry<Long, Codelet> known = codelets.floorEntry(pc);
    if (known != null && known.getValue().contains(pc)) {
      return known.getValue();
    }
    long at = known == null ? start : known.getValue().end;
    long next;
    while ((next = at + Unreadable.within(memory.i32(at + size), header, MAX_CODELET)) <= pc) {
      at = next;
    }
    long code = (at + header + CODE_ALIGNMENT - 1) & -CODE_ALIGNMENT;
    String name =
        memory.word(at + description) == 0 ? "" : memory.text(memory.word(at + description));
    boolean entry =
        name.contains("method entry point")
            || name.startsWith("slow signature")
            || name.startsWith("result handlers");
    Codelet codelet =
        new Codelet(
            name,
            at,
            next,
            entry,
            entry ? patterns.findFrameSetup(code, next) : FrameSetup.NONE,
            patterns.findExits(code, next),
            patterns.findInnerFrames(code, next));
    codelets.put(at, codelet);
    return codelet;
  }
}
