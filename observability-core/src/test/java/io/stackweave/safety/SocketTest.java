package io.stackweave.safety;

import static io.stackweave.safety.Scenes.await;
import static io.stackweave.safety.Scenes.profile;
import static io.stackweave.safety.Scenes.spin;
import static io.stackweave.safety.Scenes.weight;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.internal.probe.Link;
import io.stackweave.internal.probe.Probe;
import io.stackweave.internal.probe.SocketLink;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Garbage between a command and the probe crashes neither. */
class SocketTest {
  private static final long PID = ProcessHandle.current().pid();
  private static final Path SOCKET = Path.of("/tmp/stackweave-test-" + PID);
  private static final long[] ODD = {
    -1, 1000, 65_535, 65_536, 1 << 20, 1 << 21, Integer.MAX_VALUE, Long.MAX_VALUE, Long.MIN_VALUE
  };

  @TestFactory
  Stream<DynamicTest> garbage() {
    Path table = Oracles.projectRoot().resolve("observability-core/src/main/c/server/calls.c");
    return Checks.in(Jdk.JDK17, SocketTest.class, "-Dcalls=" + table);
  }

  @Check
  static void randomBytesEndOnlyTheirConnection(Stackweave stackweave) throws IOException {
    Random random = new Random(29);
    for (int round = 0; round < 50; round++) {
      byte[] noise = new byte[random.nextInt(300)];
      random.nextBytes(noise);
      try (SocketChannel socket = connect()) {
        socket.write(ByteBuffer.wrap(noise));
      }
      awaitHangUp();
    }
    assertWorks(stackweave);
  }

  @Check
  static void everyCallSurvivesOddArguments(Stackweave stackweave) throws IOException {
    List<String> calls =
        Pattern.compile("(?:CALL|RUN)\\((\\w+),")
            .matcher(Files.readString(Path.of(System.getProperty("calls"))))
            .results()
            .map(call -> call.group(1))
            .toList();
    assertThat(calls).hasSizeGreaterThan(40);
    Random random = new Random(29);
    int accepted = 0;
    for (int round = 0; round < 20; round++) {
      try (SocketLink link = SocketLink.over(connect(), PID)) {
        link.call("activate", new long[] {1 << 20, 1 << 16, 0, 0}, new byte[0]);
        for (int i = 0; i < 500; i++) {
          long[] arguments = LongStream.range(0, Link.ARGUMENTS).map(n -> odd(random)).toArray();
          byte[] buffer = new byte[random.nextBoolean() ? 0 : random.nextInt(600)];
          random.nextBytes(buffer);
          String call = calls.get(random.nextInt(calls.size()));
          // That one only takes time.
          if (!call.equals("heap_collect") && link.call(call, arguments, buffer) != Link.REFUSED) {
            accepted++;
          }
        }
      }
      awaitHangUp();
    }
    assertThat(accepted).isGreaterThan(1_000);
    assertWorks(stackweave);
  }

  @Check
  static void aTableOfCallsIsCheckedLikeSingleOnes(Stackweave stackweave) throws IOException {
    try (SocketLink link = SocketLink.over(connect(), PID)) {
      byte[] pids = table("pid", 2 * 40 + 39);
      assertThat(link.call("each", new long[] {40, 0, 0, 0}, pids)).isZero();
      assertThat(List.of(word(pids, 32), word(pids, 72), word(pids, 112)))
          .containsExactly(PID, PID, 0L);

      byte[] inactive = table("sample_thread", 40);
      link.call("each", new long[] {40, 0, 0, 0}, inactive);
      assertThat(word(inactive, 32)).isEqualTo(Link.REFUSED);

      for (long rowBytes : new long[] {-8, 0, 32, 41, 1 << 20}) {
        assertThat(link.call("each", new long[] {rowBytes, 0, 0, 0}, table("pid", 400)))
            .isEqualTo(Link.REFUSED);
      }
      for (String name : List.of("each", "x".repeat(Link.NAME_BYTES))) {
        assertThat(link.call("each", new long[] {200, 0, 0, 0}, table(name, 400)))
            .isEqualTo(Link.REFUSED);
      }
    }
    awaitHangUp();
    assertWorks(stackweave);
  }

  @Check
  static void aProbeThatAnswersWithGarbageIsRefused() throws IOException {
    Probe.load(Settings.empty());
    Random random = new Random(29);
    try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      server.bind(UnixDomainSocketAddress.of(SOCKET));
      for (int round = 0; round < 20; round++) {
        try (SocketChannel ours = SocketChannel.open(server.getLocalAddress());
            SocketChannel theirs = server.accept()) {
          byte[] noise = new byte[random.nextInt(64)];
          random.nextBytes(noise);
          theirs.write(ByteBuffer.wrap(noise));
          theirs.shutdownOutput();

          assertThatThrownBy(() -> SocketLink.over(ours, PID))
              .isInstanceOf(IllegalStateException.class);
        }
      }
    } finally {
      Files.delete(SOCKET);
    }
  }

  private static byte[] table(String call, int bytesOfRows) {
    return Arrays.copyOf(call.getBytes(StandardCharsets.US_ASCII), Link.NAME_BYTES + bytesOfRows);
  }

  private static long word(byte[] table, int at) {
    return ByteBuffer.wrap(table).order(ByteOrder.nativeOrder()).getLong(at);
  }

  private static long odd(Random random) {
    return random.nextInt(4) == 0 ? ODD[random.nextInt(ODD.length)] : random.nextInt(6);
  }

  private static SocketChannel connect() throws IOException {
    Probe.load(Settings.empty()).serve(SOCKET.toString());
    return SocketChannel.open(UnixDomainSocketAddress.of(SOCKET));
  }

  private static void awaitHangUp() {
    await(
        "the probe has hung up",
        () -> !Files.exists(SOCKET) && !Scenes.kernelThreads().contains("stackweave-link"));
  }

  private static void assertWorks(Stackweave stackweave) {
    spin("busy");
    assertThat(weight(profile(stackweave, "event=cpu", 5), "busy", "Scenes.burn")).isPositive();
  }
}
