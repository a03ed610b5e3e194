package io.stackweave.internal.outside.core;

import io.stackweave.internal.outside.core.CoreNotes.FileRange;
import io.stackweave.internal.target.Image;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds a core's libraries as a debugger does, in the dynamic loader's list. The kernel leaves its
 * own list of mapped files out of a core if that would take over 4 MB.
 */
final class LoaderList {
  private static final long DT_DEBUG = 21;
  private static final int DYNAMIC_ENTRY_BYTES = 16, MAX_DYNAMIC_ENTRIES = 1024;

  /** In {@code r_debug} and {@code link_map}. */
  private static final int FIRST_LINK = 8, LINK_NAME = 8, LINK_DYNAMIC = 16, LINK_NEXT = 24;

  private static final int MAX_LINKS = 1 << 16;
  private static final int MAX_RANGES = 1 << 18;
  private static final int PAGE = 4096;

  private final Memory memory;

  /** Each module's first page, which a core keeps, by the address of its dynamic section. */
  private final Map<Long, Long> headers = new HashMap<>();

  private final List<FileRange> files = new ArrayList<>();

  private LoaderList(CoreMemory core) {
    memory = new Memory(core);
  }

  /** In order of address. Of a damaged list it gives what comes before the damage. */
  static List<FileRange> read(CoreMemory core, CoreLayout layout, CoreNotes notes) {
    LoaderList list = new LoaderList(core);
    layout.loads().forEach(part -> list.noteHeader(part.address()));
    try {
      list.follow(notes);
    } catch (Unreadable damaged) {
      // What has been found stays.
    }
    list.files.sort(Comparator.comparingLong(FileRange::start));
    return list.files;
  }

  private void noteHeader(long address) {
    try {
      headers.putIfAbsent(Image.read(memory, address).dynamic(), address);
    } catch (Unreadable notAModule) {
      // Most mappings are none.
    }
  }

  private void follow(CoreNotes notes) {
    long programDynamic = Image.read(memory, notes.programHeaders & -PAGE).dynamic();
    long link = memory.word(debugRecord(programDynamic) + FIRST_LINK);
    for (int count = 0; link != 0 && count < MAX_LINKS && files.size() < MAX_RANGES; count++) {
      long dynamic = memory.word(link + LINK_DYNAMIC);
      Long header = headers.remove(dynamic);
      if (header != null && header != notes.vdso) {
        add(header, dynamic == programDynamic ? notes.programPath : memory.word(link + LINK_NAME));
      }
      link = memory.word(link + LINK_NEXT);
    }
  }

  /** The loader leaves its address in the program's dynamic section. */
  private long debugRecord(long dynamic) {
    for (long entry = 0; ; entry++) {
      long at =
          dynamic + (long) DYNAMIC_ENTRY_BYTES * Unreadable.within(entry, 0, MAX_DYNAMIC_ENTRIES);
      if (memory.word(at) == DT_DEBUG) {
        return memory.word(at + Long.BYTES);
      }
    }
  }

  private void add(long header, long name) {
    try {
      String path = memory.text(name);
      for (Image.Load load : Image.loads(memory, header)) {
        if (CoreLayout.isSane(load.start() | load.fileEnd() | load.fileOffset())
            && load.start() < load.fileEnd()) {
          files.add(new FileRange(load.start(), load.fileEnd(), load.fileOffset(), path));
        }
      }
    } catch (Unreadable nameless) {
      // Its frames will be unknown code.
    }
  }
}
