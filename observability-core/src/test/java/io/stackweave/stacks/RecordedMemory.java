package io.stackweave.stacks;

import io.stackweave.walker.ProcessMemory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Keeps every read of a process, and serves the same reads later. */
final class RecordedMemory implements ProcessMemory {
  private final Map<List<Long>, byte[]> reads = new LinkedHashMap<>();

  ProcessMemory recording(ProcessMemory live) {
    return (address, into, offset, length) -> {
      boolean read = live.read(address, into, offset, length);
      if (read) {
        reads.put(
            List.of(address, (long) length), Arrays.copyOfRange(into, offset, offset + length));
      }
      return read;
    };
  }

  @Override
  public boolean read(long address, byte[] into, int offset, int length) {
    byte[] bytes = reads.get(List.of(address, (long) length));
    if (bytes != null) {
      System.arraycopy(bytes, 0, into, offset, length);
    }
    return bytes != null;
  }

  void save(Path file) throws IOException {
    Files.write(
        file,
        reads.entrySet().stream()
            .map(
                read ->
                    read.getKey().get(0)
                        + " "
                        + java.util.Base64.getEncoder().encodeToString(read.getValue()))
            .toList());
  }

  static RecordedMemory load(Path file) throws IOException {
    RecordedMemory memory = new RecordedMemory();
    for (String line : Files.readAllLines(file)) {
      byte[] bytes = java.util.Base64.getDecoder().decode(line.substring(line.indexOf(' ') + 1));
      memory.reads.put(
          List.of(Long.parseLong(line.substring(0, line.indexOf(' '))), (long) bytes.length),
          bytes);
    }
    return memory;
  }
}
