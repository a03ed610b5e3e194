package io.stackweave.internal.outside;

import io.stackweave.internal.outside.access.Access;
import io.stackweave.internal.process.Libjvm;
import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.symbols.elf.ElfImage;
import io.stackweave.internal.target.CodeMapping;
import io.stackweave.internal.target.Image;
import io.stackweave.internal.target.LoadedModule;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.ProcessFacts;
import io.stackweave.internal.target.Unreadable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds in another process the addresses that, in this one, the dynamic loader tells. */
final class JvmSearch {
  private static final String LOADER_STATE = "_rtld_global";
  private static final int LOADER_STATE_BYTES = 8192;
  private static final int MUTEX_BYTES = 40, MUTEX_KIND = 16, MUTEX_LIST = 24, RECURSIVE = 1;
  private static final int LINK_DYNAMIC = 16, LINK_NEXT = 24, MAX_LINKS = 1 << 16;

  private final Access access;
  private final Memory memory;
  private final List<CodeMapping> mappings;
  private final Libjvm libjvm;

  JvmSearch(Access access, Memory memory) throws IOException {
    this.access = access;
    this.memory = memory;
    mappings = CodeMapping.parse(access.maps());
    libjvm =
        Libjvm.among(mappings)
            .orElseThrow(
                () ->
                    new IOException(
                        access.isLive()
                            ? access.name() + " is not a JVM; the list command shows the JVMs"
                            : "libjvm.so's first page is not in the core"));
  }

  /** Throws {@link Unreadable} or {@link BadFileException} if libjvm's pages are not there. */
  Map<String, Long> symbols() {
    Map<String, Long> symbols = libjvm.symbols(memory, access.locate(libjvm.mapping().path()));
    if (access.isLive()) {
      findLoader(symbols);
    }
    return symbols;
  }

  /** Without glibc's count of loads, a library that takes another's place goes unnoticed. */
  private void findLoader(Map<String, Long> symbols) {
    try {
      for (CodeMapping mapping : mappings) {
        if (mapping.path().matches(".*/ld-[^/]*")) {
          LoadedModule loader = mapping.load(memory);
          Long state = new ElfImage(loader).exports(Set.of(LOADER_STATE)).get(LOADER_STATE);
          if (state != null) {
            long link = linkOfLibjvm(loader.bias() + state);
            symbols.put(ProcessFacts.LOAD_COUNTER, loadCounter(loader.bias() + state));
            symbols.put(ProcessFacts.PROBE_LINK, link);
          }
        }
      }
    } catch (Unreadable | BadFileException anotherLoader) {
      // The modules are then read again whenever an address is in none of them.
    }
  }

  /** The state begins with the list of modules. libjvm is never unloaded, as the probe is not. */
  private long linkOfLibjvm(long state) {
    long dynamic = Image.read(memory, libjvm.mapping().header()).dynamic();
    long link = memory.word(state);
    for (int count = 0; memory.word(link + LINK_DYNAMIC) != dynamic; count++) {
      Unreadable.within(count, 0, MAX_LINKS);
      link = memory.word(link + LINK_NEXT);
    }
    return link;
  }

  /** The count follows the loader's two or three recursive locks, which lie in a row. */
  private long loadCounter(long state) {
    long at = state;
    while (!isRecursiveLock(at) || !isRecursiveLock(at + MUTEX_BYTES)) {
      at += Long.BYTES;
      Unreadable.within(at - state, 0, LOADER_STATE_BYTES);
    }
    at += (isRecursiveLock(at + 2 * MUTEX_BYTES) ? 3L : 2L) * MUTEX_BYTES;
    // It is at least the number of modules that are loaded now.
    Unreadable.within(memory.word(at), memory.i32(state + Long.BYTES), Integer.MAX_VALUE);
    return at;
  }

  private boolean isRecursiveLock(long at) {
    return memory.i32(at + MUTEX_KIND) == RECURSIVE && memory.word(at + MUTEX_LIST) == 0;
  }
}
