package io.stackweave.benchmarks;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * The memory command, from its start to its end, on a process of 8 GB: a heap of 4, direct buffers
 * of 2, and 2 in blocks of 16 KB of which every other is freed. The argument is the launcher.
 */
public final class MemoryAccountBenchmark {
  private static final int ROUNDS = 5;
  private static final int THREADS = 500;
  private static final int BLOCK = 16 << 10;

  private MemoryAccountBenchmark() {}

  public static void main(String[] arguments) throws Exception {
    Process host =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-Xms4g",
                "-Xmx4g",
                "-XX:+AlwaysPreTouch",
                "-cp",
                System.getProperty("java.class.path"),
                Host.class.getName())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try (BufferedReader ready = host.inputReader(StandardCharsets.UTF_8)) {
      if (ready.readLine() == null) {
        throw new IllegalStateException("The host did not start; it needs 8 GB");
      }
      long[] millis = new long[ROUNDS];
      String account = "";
      for (int round = 0; round < ROUNDS; round++) {
        long start = System.nanoTime();
        account = run(arguments[0], "memory", Long.toString(host.pid()));
        millis[round] = (System.nanoTime() - start) / 1_000_000;
      }
      Arrays.sort(millis);
      System.out.print(account);
      System.out.println("  Median " + millis[ROUNDS / 2] + " ms, of " + Arrays.toString(millis));
    } finally {
      host.destroyForcibly();
    }
  }

  private static String run(String... words) throws IOException, InterruptedException {
    Process command = new ProcessBuilder(words).redirectErrorStream(true).start();
    String output = new String(command.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (command.waitFor() != 0) {
      throw new IllegalStateException(output);
    }
    return output;
  }

  /** Fills its memory, and rests until its input ends. */
  public static final class Host {
    private Host() {}

    public static void main(String[] none) throws IOException {
      List<ByteBuffer> buffers = new ArrayList<>();
      while (buffers.size() < 2048) {
        buffers.add(ByteBuffer.allocateDirect(1 << 20));
      }
      long[] blocks = new long[(int) ((2L << 30) / BLOCK)];
      for (int i = 0; i < blocks.length; i++) {
        blocks[i] = Native.malloc(BLOCK);
        new Pointer(blocks[i]).setMemory(0, BLOCK, (byte) 1);
      }
      for (int i = 0; i < blocks.length; i += 2) {
        Native.free(blocks[i]);
      }
      for (int i = 0; i < THREADS; i++) {
        Thread thread = new Thread(LockSupport::park);
        thread.setDaemon(true);
        thread.start();
      }
      System.out.println("ready");
      System.in.readAllBytes();
      System.out.println(buffers.size());
    }
  }
}
