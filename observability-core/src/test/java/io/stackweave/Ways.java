package io.stackweave;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.stackweave.internal.bridge.Diagnostics;
import io.stackweave.internal.probe.Probe;
import io.stackweave.internal.probe.SocketLink;
import io.stackweave.internal.session.Engines;
import io.stackweave.otf2.Otf2Archive;
import io.stackweave.testing.Jdk;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Opens Stackweave for a test of accuracy. With {@code -Dway=command} the engine runs in a second
 * JVM and reaches this one through the probe's socket, as a command's does.
 */
public final class Ways {
  private Ways() {}

  public static Stackweave open() {
    return Jdk.byCommand() ? remote(List.of()) : Stackweave.open();
  }

  public static Stackweave open(String setting, String value) {
    return Jdk.byCommand()
        ? remote(List.of("-Dstackweave." + setting + "=" + value))
        : Stackweave.open(Settings.empty().with(setting, value));
  }

  /** A command's caches end with it, so that way this is the next command. */
  public static Stackweave withEmptyCaches(Stackweave stackweave) {
    if (Jdk.byCommand()) {
      return open();
    }
    Diagnostics.of(stackweave).symbolCaches().clear();
    return stackweave;
  }

  private static Stackweave remote(List<String> flags) {
    try {
      return (Stackweave)
          Proxy.newProxyInstance(
              Ways.class.getClassLoader(), new Class<?>[] {Stackweave.class}, new Remote(flags));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The second JVM. It reads a request from each line, and answers in one. */
  public static void main(String[] arguments) throws IOException {
    Probe.load(Settings.fromEnvironment());
    long pid = ProcessHandle.current().parent().orElseThrow().pid();
    SocketLink link =
        SocketLink.over(SocketChannel.open(UnixDomainSocketAddress.of(arguments[0])), pid);
    // As with --all-lines, or the first stacks would lack the inlined frames of later ones.
    Stackweave engine = Engines.open(link, pid, Settings.fromEnvironment(), true);
    System.out.println("ok");
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String request; (request = requests.readLine()) != null; ) {
      try {
        System.out.println("ok " + answer(engine, request.split(" ", 2)));
      } catch (RuntimeException e) {
        System.out.println(String.valueOf(e.getMessage()).replace('\n', ' '));
      }
    }
  }

  private static Object answer(Stackweave engine, String[] request) throws IOException {
    return switch (request[0]) {
      case "start" -> engine.start(CaptureOptions.parse(request[1]));
      case "snapshot" -> save(engine.snapshot(request[1]));
      case "await" -> save(engine.await(Long.parseLong(request[1])));
      case "capture" -> save(engine.capture(Long.parseLong(request[1])));
      case "stop" -> save(engine.stop(Long.parseLong(request[1])));
      case "captures" ->
          engine.captures().stream()
              .map(it -> it.id() + "," + it.count() + "," + it.finished())
              .collect(Collectors.joining(" "));
      case "available" -> engine.available();
      case "status" -> engine.status().replace('\n', ' ');
      default -> throw new UnsupportedOperationException("A command cannot " + request[0]);
    };
  }

  private static Path save(Capture capture) throws IOException {
    return Files.write(Files.createTempFile("capture", ".otf2.zip"), capture.toBytes("otf2"));
  }

  private static final class Remote implements InvocationHandler {
    private final PrintStream requests;
    private final BufferedReader answers;
    private Stackweave own;

    Remote(List<String> flags) throws IOException {
      String socket = "/tmp/stackweave-way-" + ProcessHandle.current().pid() + System.nanoTime();
      Probe.load(Settings.empty()).serve(socket);
      List<String> command = new ArrayList<>(List.of(Jdk.JDK17.tool("java").toString()));
      command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
      command.addAll(flags);
      System.getProperties().stringPropertyNames().stream()
          .filter(name -> name.startsWith("stackweave."))
          .forEach(name -> command.add("-D" + name + "=" + System.getProperty(name)));
      command.addAll(
          List.of("-cp", System.getProperty("java.class.path"), Ways.class.getName(), socket));
      Process engine =
          new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
      requests = new PrintStream(engine.getOutputStream(), true, UTF_8);
      answers = engine.inputReader(UTF_8);
      receive();
    }

    @Override
    public synchronized Object invoke(Object proxy, Method method, Object[] arguments)
        throws Throwable {
      if (method.isDefault()) {
        return InvocationHandler.invokeDefault(proxy, method, arguments);
      }
      if (method.getName().equals("threadContext")) {
        // Only the Java API has it.
        own = own == null ? Stackweave.open() : own;
        return own.threadContext((Thread) arguments[0]);
      }
      if (method.getName().equals("close")) {
        if (own != null) {
          own.close();
        }
        requests.close();
        return null;
      }
      requests.println(method.getName() + " " + (arguments == null ? "" : arguments[0]));
      String answer = receive();
      if (method.getReturnType() == Capture.class) {
        Capture capture = Otf2Archive.readCapture(Path.of(answer));
        Files.delete(Path.of(answer));
        return capture;
      }
      return switch (method.getName()) {
        case "start" -> Long.valueOf(answer);
        case "captures" -> Stream.of(answer.split(" ")).map(Remote::summary).toList();
        case "available" -> Boolean.valueOf(answer);
        default -> answer;
      };
    }

    private static CaptureSummary summary(String text) {
      String[] fields = text.split(",", -1);
      Map<String, Object> answers =
          Map.of(
              "id", Long.valueOf(fields[0]),
              "count", Long.valueOf(fields[1]),
              "finished", Boolean.valueOf(fields[2]));
      return (CaptureSummary)
          Proxy.newProxyInstance(
              Ways.class.getClassLoader(),
              new Class<?>[] {CaptureSummary.class},
              (proxy, method, none) -> answers.get(method.getName()));
    }

    private String receive() throws IOException {
      String line = String.valueOf(answers.readLine());
      if (!line.startsWith("ok")) {
        throw new IllegalStateException(line);
      }
      return line.substring(2).strip();
    }
  }
}
