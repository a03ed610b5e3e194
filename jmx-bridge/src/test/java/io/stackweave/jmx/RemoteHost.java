package io.stackweave.jmx;

import io.stackweave.Settings;
import io.stackweave.Stackweave;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.rmi.server.RMIServerSocketFactory;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.Deflater;
import javax.management.remote.JMXConnectorServer;
import javax.management.remote.JMXConnectorServerFactory;
import javax.management.remote.JMXServiceURL;
import javax.management.remote.rmi.RMIConnectorServer;

/** A JVM with the real profiler, some native work, and a JMX port on loopback with two users. */
final class RemoteHost {
  private RemoteHost() {}

  public static void main(String[] arguments) throws Exception {
    Path folder = Path.of(arguments[0]);
    Settings settings = Settings.fromEnvironment().with("output-dir", folder + "/out");
    JmxBridge.start(Stackweave.open(settings), settings, CaptureExporter.none("no collector"));
    Thread worker = new Thread(RemoteHost::compress, "compressor");
    worker.setDaemon(true);
    worker.start();

    System.setProperty("java.rmi.server.hostname", "127.0.0.1");
    RMIServerSocketFactory loopback =
        port -> new ServerSocket(port, 0, InetAddress.getLoopbackAddress());
    Path passwords = Files.writeString(folder.resolve("passwords"), "operator x\nviewer x\n");
    Path access =
        Files.writeString(folder.resolve("access"), "operator readwrite\nviewer readonly\n");
    JMXConnectorServer server =
        JMXConnectorServerFactory.newJMXConnectorServer(
            new JMXServiceURL("service:jmx:rmi://127.0.0.1"),
            Map.of(
                RMIConnectorServer.RMI_SERVER_SOCKET_FACTORY_ATTRIBUTE,
                loopback,
                "jmx.remote.x.password.file",
                passwords.toString(),
                "jmx.remote.x.access.file",
                access.toString()),
            ManagementFactory.getPlatformMBeanServer());
    server.start();
    System.out.println("listening " + server.getAddress() + " .");
    System.in.readAllBytes();
    server.stop();
  }

  private static void compress() {
    byte[] input = new byte[1 << 19];
    new Random(1).nextBytes(input);
    byte[] output = new byte[1 << 20];
    Deflater deflater = new Deflater();
    while (true) {
      deflater.reset();
      deflater.setInput(input);
      deflater.finish();
      deflater.deflate(output);
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
    }
  }
}
