package io.stackweave.agent.internal.cli;

import io.stackweave.CaptureOptions;
import io.stackweave.agent.internal.attach.Attacher;
import io.stackweave.agent.internal.attach.CannotLoadException;
import io.stackweave.agent.internal.attach.FailedStarts;
import io.stackweave.agent.internal.attach.Patience;
import io.stackweave.agent.internal.attach.ProcessCheck;
import io.stackweave.agent.internal.control.Connection;
import io.stackweave.agent.internal.control.LinuxProcess;
import io.stackweave.agent.internal.control.NamingQuestion;
import io.stackweave.agent.internal.control.Reply;
import io.stackweave.agent.internal.control.Request;
import io.stackweave.agent.internal.control.UnavailableException;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.host.Daemons;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * The module inside a JVM, loaded at the first request unless it is listening already. Whatever
 * keeps it from working there is a {@link CannotLoadException}.
 */
final class Inside implements Source {
  private static final int PATIENCE_SECONDS = 60;

  private final LinuxProcess process;
  private final Path jar;
  private final String settings;
  private final FrameNaming naming;

  Inside(LinuxProcess process, Path jar, String settings, boolean allLines) {
    this.process = process;
    this.jar = jar;
    this.settings = settings;
    naming = new FrameNaming(process, allLines);
  }

  String status() throws IOException, InterruptedException {
    try (Connection connection = connect()) {
      return ((Reply.Text) ask(connection, new Request(Request.Kind.STATUS, ""))).text();
    }
  }

  @Override
  public Recording dump(String threads) throws IOException, InterruptedException {
    prepareNaming();
    try (Connection connection = connect()) {
      return recording(connection, ask(connection, new Request(Request.Kind.DUMP, threads)));
    }
  }

  @Override
  public Recording profile(CaptureOptions options) throws IOException, InterruptedException {
    try (Connection connection = connect()) {
      Request request = new Request(Request.Kind.PROFILE, options.toString());
      String id = ((Reply.Text) ask(connection, request)).text();
      CompletableFuture<Void> interrupted = Interrupt.catchSignals();
      CompletableFuture<Reply> result = connection.nextReply();
      prepareNaming();
      String title = options.event() + " profile " + id + " of process " + process.pid();
      Progress.await(title, options.duration(), CompletableFuture.anyOf(interrupted, result));
      connection.finishProfile();
      return recording(connection, await(result));
    }
  }

  /** What continuous mode has of the event, as far back as the duration. */
  Recording recent(CaptureOptions options) throws IOException, InterruptedException {
    try (Connection connection = connect()) {
      Request request = new Request(Request.Kind.RECENT, options.toString());
      return recording(connection, ask(connection, request));
    }
  }

  private void prepareNaming() {
    Daemons.start("stackweave-symbols", naming::prepare);
  }

  private Connection connect() throws IOException, InterruptedException {
    ProcessCheck.requireRunning(process);
    Optional<Connection> connection =
        settings.isBlank() ? Connection.to(process) : Optional.empty();
    if (connection.isPresent()) {
      return connection.get();
    }
    if (ModuleLayer.boot().findModule("jdk.attach").isEmpty()) {
      throw new CannotLoadException(
          "The Java that runs this command has no jdk.attach module",
          "Run the command with a JDK, or " + CannotLoadException.START_WITH_AGENT);
    }
    return Attacher.load(process, jar, settings);
  }

  /** Until sampling has begun, there is still time to read the JVM in another way. */
  private Reply ask(Connection connection, Request request)
      throws IOException, InterruptedException {
    try {
      CompletableFuture<Reply> heard = connection.ask(request);
      try {
        Patience.await(process.pid(), heard);
      } catch (ExecutionException refused) {
        return await(heard);
      }
      return await(connection.nextReply());
    } catch (UnavailableException e) {
      throw FailedStarts.explain(process.pid(), String.valueOf(e.getMessage()));
    } catch (NoAnswerException e) {
      throw new CannotLoadException(String.valueOf(e.getMessage()), "");
    }
  }

  private Reply await(CompletableFuture<Reply> reply) throws IOException, InterruptedException {
    try {
      return reply.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
    } catch (TimeoutException e) {
      throw new NoAnswerException(process.pid());
    } catch (ExecutionException e) {
      if (e.getCause() instanceof IOException failure) {
        throw failure;
      }
      if (e.getCause() instanceof Error failure) {
        throw failure;
      }
      throw e.getCause() instanceof RuntimeException refusal ? refusal : new RuntimeException(e);
    }
  }

  private Recording recording(Connection connection, Reply first)
      throws IOException, InterruptedException {
    Reply reply =
        first instanceof NamingQuestion question
            ? await(connection.answer(naming.answer(question)))
            : first;
    return reply instanceof Reply.Archive archive
        ? Archives.read(archive.zip())
        : ((Reply.Recorded) reply).recording();
  }

  private static final class NoAnswerException extends IOException {
    private static final long serialVersionUID = 1;

    NoAnswerException(long pid) {
      super(
          "Process "
              + pid
              + " did not answer in "
              + PATIENCE_SECONDS
              + " s; it may be stopped, or in a long pause of the JVM");
    }
  }
}
