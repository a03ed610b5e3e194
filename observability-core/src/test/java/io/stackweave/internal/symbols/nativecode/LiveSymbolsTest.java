package io.stackweave.internal.symbols.nativecode;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import io.stackweave.CaptureOptions;
import io.stackweave.Stackweave;
import io.stackweave.internal.bridge.Diagnostics;
import io.stackweave.testing.Jdk;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LiveSymbolsTest {
  @ParameterizedTest
  @EnumSource(names = {"JDK17", "JDK25"})
  void aLibraryDeletedBeforeWeCameAndTheVdsoAreNamed(Jdk jdk) {
    String out = jdk.main(List.of(), Program.class).run();

    assertThat(out)
        .containsPattern("zstd\\.Zstd\\.compress;.*;ZSTD_compressBlock_")
        .containsPattern(
            "name=libzstd-jni-[-.\\d]{5,10}\\.so, .*source=\\.symtab in \\S+\\.jar!/.*problem=]")
        .containsPattern("name=\\[vdso], .*source=\\.dynsym in memory, problem=]");
    // What follows needs that file, and is skipped without it.
    Fixtures.libcDebugFile();
    assertThat(out)
        .containsPattern("native start_thread \\(pthread_create\\.c:\\d+, libc\\.so\\.6\\)");
  }

  static final class Program {
    private Program() {}

    public static void main(String[] arguments) {
      byte[] text =
          IntStream.range(0, 50_000)
              .mapToObj(i -> "order " + i * 31 % 9973)
              .collect(Collectors.joining())
              .getBytes(StandardCharsets.UTF_8);
      // This extracts, loads and deletes the library.
      Zstd.compress(text);
      repeat("busy-zstd", () -> Zstd.compress(text));
      repeat("busy-clock", System::nanoTime);
      try (Stackweave stackweave = Stackweave.open()) {
        CaptureOptions options = CaptureOptions.parse("duration=500ms interval=4ms threads=busy-*");
        String profile = "";
        for (int i = 0;
            i < 20 && !(profile.contains("compressBlock") && profile.contains("clock_gettime;"));
            i++) {
          profile += stackweave.await(stackweave.start(options)).render("collapsed");
        }
        System.out.println(profile + stackweave.snapshot("Reference Handler").render("text"));
        Diagnostics.of(stackweave).symbolCaches().modules().forEach(System.out::println);
      }
    }

    private static void repeat(String name, Runnable work) {
      Runnable loop =
          () -> {
            while (true) {
              work.run();
            }
          };
      Thread thread = new Thread(loop, name);
      thread.setDaemon(true);
      thread.start();
    }
  }
}
