package io.stackweave.jmx;

import static io.stackweave.jmx.Beans.await;
import static io.stackweave.jmx.Beans.name;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.stackweave.jmx.internal.beans.ProfilerMXBean;
import io.stackweave.jmx.internal.beans.SymbolCacheMXBean;
import io.stackweave.jmx.internal.beans.TriggersMXBean;
import io.stackweave.testing.Child;
import io.stackweave.testing.Jdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import javax.management.JMX;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanFeatureInfo;
import javax.management.MBeanInfo;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanParameterInfo;
import javax.management.MBeanServerConnection;
import javax.management.Notification;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Drives the real profiler over a remote connection, as a console does. */
class RemoteConsoleIT {
  /** The operations that are promised for good. */
  public interface ContractMXBean {
    String getStatus();

    String threadDump();

    long snapshot(String threads);

    long profile(String event, int seconds, int intervalMillis);

    long start(String options);

    void stop(long id);

    String render(long id, String format);

    String save(long id, String format);

    byte[] download(long id, String format);

    String export(long id);
  }

  @TempDir static Path folder;
  private static Child host;
  private static JMXConnector operator;
  private static MBeanServerConnection server;
  private static ContractMXBean contract;
  private static ProfilerMXBean profiler;

  @BeforeAll
  static void startHost() throws IOException {
    host = Jdk.JDK17.main(List.of(), RemoteHost.class, folder).start();
    operator = connect(host, "operator");
    server = operator.getMBeanServerConnection();
    contract = JMX.newMXBeanProxy(server, name("Profiler"), ContractMXBean.class);
    profiler = JMX.newMXBeanProxy(server, name("Profiler"), ProfilerMXBean.class);
  }

  @AfterAll
  static void stopHost() throws IOException {
    try (Child unused = host) {
      operator.close();
    }
  }

  @Test
  void everythingIsDescribedAndOfAnOpenType() throws Exception {
    assertThat(server.queryNames(name("*"), null)).hasSize(4);
    for (ObjectName bean : server.queryNames(name("*"), null)) {
      MBeanInfo info = server.getMBeanInfo(bean);
      for (MBeanAttributeInfo attribute : info.getAttributes()) {
        assertDescribed(attribute);
        assertThat(server.getAttribute(bean, attribute.getName()).getClass().getClassLoader())
            .isNull();
      }
      for (MBeanOperationInfo operation : info.getOperations()) {
        assertDescribed(operation);
        assertThat(operation.getImpact()).isNotEqualTo(MBeanOperationInfo.UNKNOWN);
        for (MBeanParameterInfo parameter : operation.getSignature()) {
          assertDescribed(parameter);
          assertThat(parameter.getName()).doesNotMatch("(p|arg)\\d");
        }
      }
    }
  }

  @Test
  void whatHoldsTheHeapIsNamed() {
    assertThat(profiler.heap()).contains("%) is kept by ", "Largest holders", "java.lang.String");
    assertThat(profiler.getLatest()).matches("#\\d+ retained, [\\d.]+ MB kept");
  }

  @Test
  void memoryIsAccountedFor() {
    assertThat(profiler.memory()).contains(" resident\n", "java-heap", "malloc-used");
    assertThat(profiler.memoryGrowth(1, "json")).contains("\"growthBytes\"", "\"growing\"");
  }

  @Test
  void theContractsOperationsWork() throws IOException {
    assertThat(contract.threadDump())
        .contains("\"compressor\"", "\tnative ", "RemoteHost.compress");
    assertThat(profiler.threadDumpGrouped()).contains("RemoteHost.compress");
    assertThat(contract.render(contract.snapshot("compr*"), "collapsed")).hasLineCount(1);

    long id = contract.profile(" CPU ", 1, 10);
    String stacks = contract.render(0, "collapsed");
    assertThat(profiler.getLatest()).startsWith("#" + id + " cpu, ");
    assertThat(stacks)
        .containsPattern("RemoteHost.compress;.*Deflater_deflateBytesBytes;.*deflate");
    assertThat(new String(contract.download(id, "collapsed"), UTF_8)).isEqualTo(stacks);
    assertThat(Path.of(contract.save(id, "collapsed")))
        .hasParent(folder.resolve("out"))
        .hasContent(stacks);
    assertThat(Files.readString(Path.of(profiler.saveLatest()))).containsIgnoringCase("<html");
    assertThat(contract.export(id)).isEqualTo("Not exported: no collector");
    assertThat(profiler.renderTrace(id, "a".repeat(32), "collapsed")).isEmpty();

    var symbols = JMX.newMXBeanProxy(server, name("SymbolCache"), SymbolCacheMXBean.class);
    assertThat(symbols.getMisses()).isPositive();
    assertThat(symbols.getModuleLines()).anyMatch(line -> line.startsWith("libc.so"));
  }

  @Test
  void aRunningCaptureShowsProgressAndItsEndIsAnnounced() throws Exception {
    List<Notification> heard = new CopyOnWriteArrayList<>();
    server.addNotificationListener(name("Profiler"), (each, unused) -> heard.add(each), null, null);
    long id = contract.start("event=wall duration=10m");
    assertThat(profiler.getProgress()).startsWith("#" + id + " wall, ").contains("% of 600.0 s");
    assertThatThrownBy(() -> contract.start("event=wall"))
        .isExactlyInstanceOf(IllegalStateException.class)
        .hasMessageContaining(Long.toString(id));
    contract.stop(id);
    assertThat(profiler.getCaptures()).anyMatch(row -> row.id() == id && row.percentDone() == 100);
    await(() -> heard.stream().anyMatch(each -> each.getUserData().equals(id)));
  }

  @Test
  void continuousModeGivesItsLastSeconds() {
    profiler.startContinuous();
    assertThat(profiler.isContinuous()).isTrue();
    await(() -> contract.render(profiler.recent("cpu", 30), "collapsed").contains("deflate"));
    profiler.stopContinuous();
    assertThat(profiler.isContinuous()).isFalse();
  }

  @Test
  void aRuleOnProcessCpuFires() {
    var triggers = JMX.newMXBeanProxy(server, name("Triggers"), TriggersMXBean.class);
    int rule = triggers.addRule("process.cpu.usage > 0.1% then cpu duration=300ms");
    await(() -> !triggers.getHistory().isEmpty());
    triggers.removeRule(rule);
    assertThat(triggers.getHistory().get(0))
        .contains("process.cpu.usage > 0.1%", "saved as " + folder.resolve("out/triggered"));
  }

  @Test
  void errorsAreTheJdksAndSayWhatIsAllowed() {
    long id = contract.snapshot("main");
    Map<String, Runnable> mistakes =
        Map.of(
            "cpu, wall", () -> contract.profile("heap", 1, 10),
            "10ms to 24h", () -> contract.profile("cpu", 0, 10),
            "1ms to 60s", () -> contract.profile("cpu", 1, -1),
            "collapsed", () -> contract.render(id, "svg"),
            "9999", () -> contract.render(9999, "text"),
            "duration", () -> contract.start("length=1s"),
            "32 hexadecimal", () -> profiler.renderTrace(id, "abc", "text"));
    mistakes.forEach(
        (hint, mistake) ->
            assertThatThrownBy(mistake::run)
                .isExactlyInstanceOf(IllegalArgumentException.class)
                .hasNoCause()
                .hasMessageContaining(hint));
  }

  @Test
  void aReadOnlyUserSeesEveryAttributeAndStartsNothing() throws Exception {
    try (JMXConnector viewer = connect(host, "viewer")) {
      MBeanServerConnection readOnly = viewer.getMBeanServerConnection();
      List<String> before = profiler.getCaptureLines();
      for (ObjectName bean : readOnly.queryNames(name("*"), null)) {
        MBeanInfo info = readOnly.getMBeanInfo(bean);
        for (MBeanAttributeInfo attribute : info.getAttributes()) {
          assertThat(attribute.isWritable()).isFalse();
          assertThat(readOnly.getAttribute(bean, attribute.getName())).isNotNull();
        }
        for (MBeanOperationInfo operation : info.getOperations()) {
          String[] types =
              Stream.of(operation.getSignature())
                  .map(MBeanParameterInfo::getType)
                  .toArray(String[]::new);
          Object[] values =
              Arrays.stream(types)
                  .map(type -> Map.of("long", 0L, "int", 1, "java.lang.String", "").get(type))
                  .toArray();
          assertThatThrownBy(() -> readOnly.invoke(bean, operation.getName(), values, types))
              .isInstanceOf(SecurityException.class);
        }
      }
      assertThat(profiler.getCaptureLines()).isEqualTo(before);
    }
  }

  @Test
  void whenTheProbeCannotLoadStatusSaysWhy(@TempDir Path other) throws Exception {
    List<String> flags = List.of("-Dstackweave.native-dir=" + other.resolve("missing"));
    try (Child broken = Jdk.JDK25.main(flags, RemoteHost.class, other).start();
        JMXConnector connector = connect(broken, "operator")) {
      MBeanServerConnection connection = connector.getMBeanServerConnection();
      var bean = JMX.newMXBeanProxy(connection, name("Profiler"), ProfilerMXBean.class);
      assertThat(bean.isAvailable()).isFalse();
      assertThat(bean.getStatus()).contains("missing");
      assertThatThrownBy(bean::threadDump)
          .isExactlyInstanceOf(IllegalStateException.class)
          .hasMessageContaining("missing");
      assertThat(connection.getAttribute(name("SymbolCache"), "Size")).isEqualTo(0L);
      var triggers = JMX.newMXBeanProxy(connection, name("Triggers"), TriggersMXBean.class);
      triggers.addRule("process.uptime > 1ms");
      await(() -> triggers.getHistory().toString().contains("no capture was taken"));
    }
  }

  private static void assertDescribed(MBeanFeatureInfo feature) {
    assertThat(feature.getDescription())
        .as(feature.getName())
        .contains(" ")
        .doesNotContain("exposed for management");
    assertThat(feature.getDescriptor().getFieldValue("openType")).isNotNull();
  }

  /**
   * The connection deserializes with the platform's class loader, which has none of our classes.
   */
  @SuppressWarnings("BanJNDI") // The address is that of our own child.
  static JMXConnector connect(Child child, String user) throws IOException {
    return JMXConnectorFactory.connect(
        new JMXServiceURL(child.awaitOutput("listening (\\S+) \\.").group(1)),
        Map.of(
            JMXConnector.CREDENTIALS,
            new String[] {user, "x"},
            JMXConnectorFactory.DEFAULT_CLASS_LOADER,
            ClassLoader.getPlatformClassLoader()));
  }
}
