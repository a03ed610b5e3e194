package io.stackweave.internal.outside.core;

import io.stackweave.internal.arch.Architecture;
import io.stackweave.internal.arch.SignalInfo;
import io.stackweave.internal.outside.access.FatalSignal;
import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.symbols.bytes.Bytes;
import io.stackweave.internal.symbols.bytes.Cursor;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A core's notes: its threads, its mapped files, and how it ended. */
final class CoreNotes {
  private static final long OWNER_CORE = 0x45524f43;
  private static final int NT_PRSTATUS = 1, NT_PRPSINFO = 3, NT_AUXV = 6;
  private static final int NT_SIGINFO = 0x53494749, NT_FILE = 0x46494c45;

  /** In {@code elf_prstatus} and {@code elf_prpsinfo}, which 64-bit processors lay out alike. */
  private static final int SIGNAL_AT = 12, TID_AT = 32, REGISTERS_AT = 112, PID_AT = 24;

  private static final int PROGRAM_AT = 40;
  private static final int AT_PHDR = 3, AT_EXECFN = 31, AT_SYSINFO_EHDR = 33;
  private static final int MAX_THREADS = 1 << 16;
  private static final int MAX_FILES = 1 << 18;
  private static final int MAX_PATH = 4096;

  /** In the order of the file, where the thread that took the signal comes first. */
  final Map<Integer, DeadThread> threads = new LinkedHashMap<>();

  final List<FileRange> files = new ArrayList<>();
  long pid;
  String program = "";
  long vdso;

  /** The addresses of the program's own program headers, and of its path. */
  long programHeaders, programPath;

  @Nullable FatalSignal signal;

  /** Whether some of the notes are cut off, or make no sense. */
  boolean damaged;

  private final Architecture architecture;

  /** The call is a number and six arguments, which mean something only if it was in one. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
  record DeadThread(long[] registers, long[] call) {}

  /** The addresses from {@code start} to before {@code end} show a file from an offset. */
  record FileRange(long start, long end, long offset, String path) {}

  CoreNotes(Bytes file, CoreLayout layout) {
    architecture = layout.architecture();
    // Linux and gdb write one part. A second is allowed for, and a million are not read.
    for (CoreLayout.Part part : layout.notes().stream().limit(2).toList()) {
      try {
        readAll(file.from(part.offset()), part.size());
      } catch (BadFileException cutOff) {
        damaged = true;
      }
    }
  }

  private void readAll(Bytes notes, long size) {
    Cursor in = notes.at(0);
    for (long at = 0; at < size; ) {
      long nameSize = in.seek(at).u32();
      long contentSize = in.u32();
      int type = (int) in.u32();
      if (nameSize == 0) {
        throw new BadFileException("a note has no owner");
      }
      long content = at + 12 + ((nameSize + 3) & -4);
      if (in.u32() == OWNER_CORE) {
        read(type, notes.slice(content, contentSize));
      }
      at = content + ((contentSize + 3) & -4);
    }
  }

  private void read(int type, Bytes note) {
    switch (type) {
      case NT_PRSTATUS -> readThread(note);
      case NT_PRPSINFO -> {
        pid = note.at(PID_AT).u32();
        program = note.slice(PROGRAM_AT, 16).at(0).string();
      }
      case NT_SIGINFO -> readSignal(note);
      case NT_AUXV -> readAuxiliaryVector(note);
      case NT_FILE -> readFiles(note);
      default -> {}
    }
  }

  private void readAuxiliaryVector(Bytes note) {
    for (Cursor in = note.at(0); in.hasMore(); ) {
      long key = in.u64();
      long value = in.u64();
      vdso = key == AT_SYSINFO_EHDR ? value : vdso;
      programHeaders = key == AT_PHDR ? value : programHeaders;
      programPath = key == AT_EXECFN ? value : programPath;
    }
  }

  private void readThread(Bytes note) {
    int tid = (int) note.at(TID_AT).u32();
    int size = architecture.kernel().setBytes();
    ByteBuffer set = ByteBuffer.wrap(note.slice(REGISTERS_AT, size).toArray(size));
    if (tid <= 0 || threads.size() == MAX_THREADS) {
      damaged = true;
      return;
    }
    if (threads.isEmpty()) {
      FatalSignal taken = new FatalSignal(tid, new SignalInfo(note.at(SIGNAL_AT).u16(), 0, 0));
      signal = taken.isFatal() ? taken : null;
    }
    threads.put(
        tid, new DeadThread(architecture.kernel().registers(set), architecture.kernel().call(set)));
  }

  private void readSignal(Bytes note) {
    if (signal != null && threads.size() == 1 && note.at(0).u32() == signal.info().number()) {
      signal = new FatalSignal(signal.tid(), SignalInfo.read(at -> note.at(at).u64(), 0));
    }
  }

  /** A count and a page size, three words for each range, and then their paths. */
  private void readFiles(Bytes note) {
    Cursor ranges = note.at(0);
    long count = ranges.u64();
    long pageSize = ranges.u64();
    if (count < 0 || count > MAX_FILES - files.size()) {
      throw new BadFileException("too many files");
    }
    Cursor paths = note.at(16 + 24 * count);
    String last = "";
    for (long i = 0; i < count; i++) {
      long start = ranges.u64();
      long end = ranges.u64();
      long offset = ranges.u64() * pageSize;
      String path = paths.string().replace(" (deleted)", "");
      last = path.equals(last) ? last : path;
      if (CoreLayout.isSane(start | end | offset) && start < end && path.length() <= MAX_PATH) {
        files.add(new FileRange(start, end, offset, last));
      }
    }
  }
}
