package io.stackweave.internal.heap;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.BusyException;
import io.stackweave.Settings;
import io.stackweave.internal.heap.copy.FrozenCopy;
import io.stackweave.internal.heap.copy.NoCopyException;
import io.stackweave.internal.host.room.CopyRoom;
import io.stackweave.internal.hotspot.tables.Statics;
import io.stackweave.internal.process.LiveProcess;
import io.stackweave.testing.Jdk;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the copy holds, who hears of it, and when it ends. */
class FrozenCopyTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"JDK17,jvmti", "JDK25,clock"})
  void itKeepsNothingOfTheApplicationsAndEndsWhenMemoryGrows(Jdk jdk, String way) {
    String output = jdk.main(List.of("-Xmx64m", "-Xlog:safepoint"), Host.class, way, folder).run();

    assertThat(output)
        .contains(
            "children: [stackweave-copy]",
            "descriptors: [gauge, socket]",
            "shared mappings: 0",
            "first to be killed: 1000",
            "signal for its end: 0",
            "second copy: The heap of this JVM is being read already",
            "then: The frozen copy was ended, because the application wrote to so much",
            "children afterwards: []",
            way.equals("jvmti") ? "HeapWalkOperation" : "ThreadDump");
    assertThat(output.contains("HeapWalkOperation")).isEqualTo(way.equals("jvmti"));
  }

  public static final class Host {
    @SuppressWarnings("try")
    public static void main(String[] arguments) throws Exception {
      Path gauge = Files.writeString(Path.of(arguments[1], "gauge"), "file 5\nanon 1000\n");
      LiveProcess process = LiveProcess.open(Settings.empty(), 1 << 20);
      long state =
          arguments[0].equals("clock") ? process.facts().symbol(Statics.SAFEPOINT_STATE) : 0;
      Supplier<FrozenCopy> freeze =
          () ->
              new FrozenCopy(
                  process.probe().link(),
                  state,
                  List.of(new CopyRoom.Gauge(gauge.toString(), "\nanon ", 500)),
                  0);
      try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
          FileChannel file =
              FileChannel.open(
                  Files.createFile(Path.of(arguments[1], "data")),
                  StandardOpenOption.READ,
                  StandardOpenOption.WRITE)) {
        MappedByteBuffer mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, 4096);
        try (FrozenCopy copy = freeze.get()) {
          copy.keepAlive();
          describe(Path.of("/proc/" + ProcessHandle.current().children().findAny().get().pid()));
          try {
            freeze.get().close();
          } catch (BusyException busy) {
            System.out.println("second copy: " + busy.getMessage());
          }
          Files.writeString(gauge, "file 5\nanon 1501\n");
          while (true) {
            copy.keepAlive();
          }
        } catch (NoCopyException ended) {
          System.out.println("then: " + ended.getMessage());
        }
        mapped.force();
      }
      System.out.println("children afterwards: " + ProcessHandle.current().children().toList());
    }

    private static void describe(Path copy) throws IOException {
      Set<String> open = new TreeSet<>();
      for (File descriptor : copy.resolve("fd").toFile().listFiles()) {
        Path target = Files.readSymbolicLink(descriptor.toPath()).getFileName();
        String name = target.toString().replaceFirst(":.*", "");
        open.add(open.contains(name) ? "another " + name : name);
      }
      String stat = Files.readString(copy.resolve("stat"));
      System.out.printf(
          "children: [%s]%ndescriptors: %s%nshared mappings: %d%nfirst to be killed: %s"
              + "signal for its end: %s%n",
          Files.readString(copy.resolve("comm")).strip(),
          open,
          Files.readAllLines(copy.resolve("maps")).stream()
              .filter(line -> line.matches("\\S+ ...s .*"))
              .count(),
          Files.readString(copy.resolve("oom_score_adj")),
          stat.split(" ", -1)[37]);
    }
  }
}
