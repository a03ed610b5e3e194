package io.stackweave.internal.heap;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.heap.hprof.Hprof;
import io.stackweave.internal.output.Outputs;
import io.stackweave.internal.output.heap.HeapSummary;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A small heap dump: whole, gzipped, cut at every place, and damaged at random. */
class HprofTest {
  private static final int NODES = 20;
  private static final long NODE = 0x100, MAIN = 0x200, ARRAY = 0x300, FIRST = 0x1000;

  @TempDir Path folder;

  @Test
  void sizesAreThoseThatTheAddressesShow() throws IOException {
    // With a header of 12 bytes and two short references; and with 16 and two long ones.
    assertThat(summary(dump(24, 16 + 104)).holders().get(0).bytes()).isEqualTo(NODES * 144L);
    assertThat(summary(dump(32, 24 + 104)).holders().get(0).bytes()).isEqualTo(NODES * 160L);
  }

  @Test
  void aGzippedOneIsTheSameAndIsReadAsFarAsItGoes() throws IOException {
    byte[] plain = dump(24, 120);
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    // The JVM writes a member for each block.
    for (int at = 0; at < plain.length; at += 1000) {
      try (OutputStream member = new GZIPOutputStream(packed)) {
        member.write(plain, at, Math.min(1000, plain.length - at));
      }
    }

    assertThat(summary(packed.toByteArray())).isEqualTo(summary(plain));
    assertThat(read(Arrays.copyOf(packed.toByteArray(), packed.size() * 2 / 3)).header().notes())
        .first()
        .asString()
        .contains("cut short");
  }

  @Test
  void theMoreThereIsTheMoreIsFound() throws IOException {
    byte[] whole = dump(24, 120);
    long found = 0;
    for (int length = 0; length < whole.length; length += 23) {
      try {
        Recording recording = read(Arrays.copyOf(whole, length));
        assertThat(recording.header().notes()).first().asString().contains("cut short");
        long objects = HeapSummary.of(recording).orElseThrow().totals().objects();
        assertThat(objects).as("at %d", length).isGreaterThanOrEqualTo(found);
        found = objects;
      } catch (IllegalStateException refused) {
        assertThat(found).as("%s at %d", refused, length).isZero();
      }
    }
    assertThat(found).isGreaterThan(2 * NODES);
  }

  @Test
  void damageIsRefusedOrReadInPart() throws IOException {
    byte[] whole = dump(24, 120);
    Random random = new Random(Long.getLong("seed", 1));
    int read = 0;
    for (int round = 0; round < Integer.getInteger("rounds", 400); round++) {
      byte[] damaged = whole.clone();
      for (int left = 1 + random.nextInt(6); left > 0; left--) {
        // Names and classes come first, and most can go wrong there.
        int at = 19 + random.nextInt(random.nextBoolean() ? 700 : whole.length - 19);
        damaged[at] = (byte) (random.nextBoolean() ? random.nextInt(256) : random.nextInt(3) - 1);
      }
      try {
        Recording recording = read(damaged);
        assertThat(HeapSummary.of(recording)).as("round %d", round).isPresent();
        for (String format : List.of("text", "json")) {
          Outputs.write(recording, format, OutputStream.nullOutputStream());
        }
        read++;
      } catch (IllegalStateException refused) {
        assertThat(refused).as("round %d", round).hasMessageContaining("heap dump");
      }
    }
    assertThat(read).isGreaterThan(100);
  }

  private HeapSummary summary(byte[] dump) throws IOException {
    return HeapSummary.of(read(dump)).orElseThrow();
  }

  private Recording read(byte[] dump) throws IOException {
    return Hprof.read(Files.write(Files.createTempFile(folder, "", ".hprof"), dump));
  }

  /** A static field with a list of nodes, each with 100 bytes. */
  private static byte[] dump(int nodeBytes, int arrayBytes) {
    ByteBuffer out = ByteBuffer.allocate(1 << 14);
    out.put("JAVA PROFILE 1.0.2\0".getBytes(StandardCharsets.US_ASCII)).putInt(8).putLong(1);
    List<String> names = List.of("a/Node", "a/Main", "[La/Node;", "next", "load", "LIST");
    for (int at = 0; at < names.size(); at++) {
      byte[] name = names.get(at).getBytes(StandardCharsets.US_ASCII);
      record(out, 1, 8 + name.length).putLong(at + 1).put(name);
    }
    for (int at = 1; at <= 3; at++) {
      record(out, 2, 24).putInt(at).putLong(NODE * at).putInt(0).putLong(at);
    }
    record(out, 4, 40).putLong(1).putLong(4).putLong(4).putLong(4).putInt(2).putInt(1);
    record(out, 5, 20).putInt(1).putInt(1).putInt(1).putLong(1);
    int start = record(out, 0x1c, 0).position();
    type(out, NODE).putShort((short) 0).putShort((short) 2);
    out.putLong(4).put((byte) 2).putLong(5).put((byte) 2);
    type(out, MAIN).putShort((short) 1).putLong(6).put((byte) 2).putLong(FIRST).putShort((short) 0);
    type(out, ARRAY).putInt(0);
    out.put((byte) 0x22).putLong(0x800).putInt(0).putInt(1).putLong(ARRAY).putLong(FIRST);
    out.put((byte) 3).putLong(0x800).putInt(1).putInt(0);
    out.put((byte) 8).putLong(0x900).putInt(1).putInt(1);
    for (long at = FIRST, left = NODES; left > 0; left--, at += nodeBytes + arrayBytes) {
      out.put((byte) 0x21).putLong(at).putInt(0).putLong(NODE).putInt(16);
      out.putLong(left == 1 ? 0 : at + nodeBytes + arrayBytes).putLong(at + nodeBytes);
      out.put((byte) 0x23).putLong(at + nodeBytes).putInt(0).putInt(100).put((byte) 8);
      out.put(new byte[100]);
    }
    out.putInt(start - 4, out.position() - start);
    return Arrays.copyOf(out.array(), record(out, 0x2c, 0).position());
  }

  private static ByteBuffer record(ByteBuffer out, int tag, int length) {
    return out.put((byte) tag).putInt(0).putInt(length);
  }

  /** Up to its static fields. */
  private static ByteBuffer type(ByteBuffer out, long address) {
    return out.put((byte) 0x20).putLong(address).put(new byte[4 + 6 * 8 + 4 + 2]);
  }
}
