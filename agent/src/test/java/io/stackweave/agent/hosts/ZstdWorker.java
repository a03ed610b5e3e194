package io.stackweave.agent.hosts;

import com.github.luben.zstd.Zstd;
import java.nio.charset.StandardCharsets;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Compresses for ever with a JNI library, which is extracted and deleted before it is ready. */
public final class ZstdWorker {
  private ZstdWorker() {}

  public static void main(String[] args) {
    byte[] text =
        IntStream.range(0, 50_000)
            .mapToObj(i -> "order " + i * 31 % 9973)
            .collect(Collectors.joining())
            .getBytes(StandardCharsets.UTF_8);
    Zstd.compress(text);
    System.out.println("ready");
    while (true) {
      Zstd.compress(text);
    }
  }
}
