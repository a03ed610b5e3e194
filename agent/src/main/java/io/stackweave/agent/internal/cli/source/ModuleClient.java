package io.stackweave.agent.internal.cli.source;

import io.stackweave.CaptureOptions;
import io.stackweave.agent.internal.attach.CannotLoadException;
import io.stackweave.agent.internal.attach.FailedStarts;
import io.stackweave.agent.internal.attach.ModuleLoader;
import io.stackweave.agent.internal.attach.Patience;
import io.stackweave.agent.internal.attach.ProcessCheck;
import io.stackweave.agent.internal.control.Connection;
import io.stackweave.agent.internal.control.LinuxProcess;
import io.stackweave.agent.internal.control.Request;
import io.stackweave.agent.internal.control.UnavailableException;
import io.stackweave.internal.definitions.Recording;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * The module inside a JVM, loaded at the first request unless it is listening already. Whatever
 * keeps it from working there is a {@link CannotLoadException}.
 *
 * @param settings to load it with; any at all make it attach again
 */
public record ModuleClient(LinuxProcess process, Path jar, String settings) {
  private static final int PATIENCE_SECONDS = 60;

  /** It opens the MBeans too. */
  public String status() throws IOException, InterruptedException {
    return new String(ask(Request.Kind.STATUS, ""), StandardCharsets.UTF_8);
  }

  /** What continuous mode has of the event, as far back as the duration. */
  Recording recent(CaptureOptions options) throws IOException, InterruptedException {
    return Archives.read(ask(Request.Kind.RECENT, options.toString()));
  }

  /** Has its probe wait for this command at a socket. */
  void listenAt(String path) throws IOException, InterruptedException {
    ask(Request.Kind.PROBE, path);
  }

  private Connection connect() throws IOException, InterruptedException {
    ProcessCheck.requireRunning(process);
    Optional<Connection> connection =
        settings.isBlank() ? Connection.to(process) : Optional.empty();
    return connection.isPresent()
        ? connection.get()
        : new ModuleLoader(process, jar).load(settings);
  }

  private byte[] ask(Request.Kind kind, String argument) throws IOException, InterruptedException {
    try (Connection connection = connect()) {
      // The first reply comes at once, and shows that the JVM runs.
      Patience.await(process.pid(), connection.ask(new Request(kind, argument)));
      return connection.nextReply().get(PATIENCE_SECONDS, TimeUnit.SECONDS);
    } catch (TimeoutException e) {
      throw new CannotLoadException(
          "Process " + process.pid() + " did not answer in " + PATIENCE_SECONDS + " s",
          "It may be stopped, or in a long pause of the JVM");
    } catch (ExecutionException e) {
      if (e.getCause() instanceof UnavailableException unavailable) {
        throw FailedStarts.explain(process.pid(), String.valueOf(unavailable.getMessage()));
      }
      if (e.getCause() instanceof IOException failure) {
        throw failure;
      }
      throw e.getCause() instanceof RuntimeException refusal ? refusal : new RuntimeException(e);
    }
  }
}
