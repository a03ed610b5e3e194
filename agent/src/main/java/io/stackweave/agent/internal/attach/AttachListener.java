package io.stackweave.agent.internal.attach;

import static java.lang.ProcessBuilder.Redirect.DISCARD;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.stackweave.agent.internal.control.LinuxProcess;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.FileAlreadyExistsException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * HotSpot's attach protocol. A JVM opens its socket when it gets SIGQUIT and finds a trigger file.
 * If it finds none it prints its threads, so one signal is sent, and only once the file is there.
 */
final class AttachListener implements AutoCloseable {
  private static final int ARGUMENTS = 3;
  private static final int LONGEST_REPLY = 16 << 20;

  /** A younger trigger is that of another command, whose signal will do. */
  private static final Duration STALE_TRIGGER = Duration.ofSeconds(2);

  /** JDK 8 gives the bare number. */
  private static final Pattern AGENTS_RESULT = Pattern.compile("(?:return code: )?(-?\\d{1,9})");

  /** The arguments are the process, its socket and the trigger. It gives up after an hour. */
  private static final String REMOVE_ONCE_SEEN =
      "trap '' HUP INT; n=0; while [ -d /proc/$1 ] && [ ! -S $2 ] && [ $((n += 1)) -lt 3600 ];"
          + " do sleep 1; done; rm -f $3";

  private final LinuxProcess process;
  private final GuestFolder tmp;
  private final String socket;
  private final String trigger;

  private AttachListener(LinuxProcess process, GuestFolder tmp) throws IOException {
    this.process = process;
    this.tmp = tmp;
    socket = ".java_pid" + process.ownPid();
    trigger = ".attach_pid" + process.ownPid();
  }

  /** Starts the JVM's listener, unless it runs. */
  static AttachListener of(LinuxProcess process) throws IOException {
    AttachListener listener;
    try {
      listener = new AttachListener(process, GuestFolder.open(process, "/tmp"));
    } catch (IOException e) {
      throw refusal(process, e);
    }
    try {
      listener.start();
      return listener;
    } catch (IOException e) {
      listener.close();
      throw refusal(process, e);
    }
  }

  GuestFolder tmp() {
    return tmp;
  }

  /** Runs one of {@code jcmd}'s commands. */
  String jcmd(String command) throws IOException {
    return execute("jcmd", command);
  }

  /**
   * Loads an agent, and returns what its {@code Agent_OnAttach} did.
   *
   * @param asItIs whether the name is given to the loader as it is, and not looked for in the JDK
   * @throws NotLoadedException with the JVM's reason
   */
  int load(String library, boolean asItIs, String options) throws IOException {
    String reply = ask("load", library, Boolean.toString(asItIs), options);
    String text = reply.substring(reply.indexOf('\n') + 1).strip();
    Matcher result = AGENTS_RESULT.matcher(text);
    if (!result.matches()) {
      throw new NotLoadedException(text.isEmpty() ? library + " was not loaded" : text);
    }
    return Integer.parseInt(result.group(1));
  }

  String execute(String... words) throws IOException {
    String reply = ask(words);
    String text = reply.substring(reply.indexOf('\n') + 1);
    if (!reply.startsWith("0\n")) {
      throw refusal(process, new IOException(String.join(" ", words) + " failed: " + text.strip()));
    }
    return text;
  }

  @Override
  public void close() throws IOException {
    tmp.close();
  }

  /** The JVM could not open the library, or found no agent in it. */
  static final class NotLoadedException extends IOException {
    private static final long serialVersionUID = 1;

    NotLoadedException(String reason) {
      super(reason.replaceAll("\\s*\\R\\s*", " "));
    }
  }

  /** For what stops the JVM for long. Returns what it says, whether or not it worked. */
  String executePatiently(String... words) throws IOException {
    try (SocketChannel channel = send(words)) {
      return new String(Channels.newInputStream(channel).readNBytes(LONGEST_REPLY), UTF_8);
    }
  }

  private SocketChannel send(String... words) throws IOException {
    StringBuilder request = new StringBuilder("1\0");
    for (String word : Arrays.copyOf(words, 1 + ARGUMENTS)) {
      request.append(Objects.requireNonNullElse(word, "")).append('\0');
    }
    SocketChannel channel = tmp.connect(socket);
    try {
      channel.write(ByteBuffer.wrap(request.toString().getBytes(UTF_8)));
      return channel;
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  private String ask(String... words) throws IOException {
    try (SocketChannel channel = send(words)) {
      byte[] reply = inTime(() -> Channels.newInputStream(channel).readNBytes(LONGEST_REPLY));
      if (reply.length == 0) {
        throw new IOException("it hung up");
      }
      return new String(reply, UTF_8);
    } catch (IOException e) {
      throw refusal(process, e);
    }
  }

  @SuppressWarnings("try")
  private void start() throws IOException {
    if (isListening()) {
      return;
    }
    ProcessCheck.requireAnswerToSignal(process);
    if (tmp.age(trigger).orElse(Duration.ZERO).compareTo(STALE_TRIGGER) > 0) {
      tmp.delete(trigger);
    }
    try {
      tmp.create(trigger, new byte[0]);
    } catch (FileAlreadyExistsException anotherCommands) {
      awaitSocket();
      return;
    }
    try (GuestFile unused = new GuestFile(tmp.theirs(trigger), this::removeTrigger)) {
      // Another command may have come and gone since the first look.
      if (!isListening()) {
        Libc.quit(process.pid());
        awaitSocket();
      }
    }
  }

  private boolean isListening() {
    return tmp.age(socket).isPresent();
  }

  private void awaitSocket() throws IOException {
    inTime(
        () -> {
          for (int pause = 1; !isListening(); pause = Math.min(20, pause + 1)) {
            if (!process.exists()) {
              throw new IOException("it has ended");
            }
            Thread.sleep(pause);
          }
          return socket;
        });
  }

  /** A JVM that stands still gets the signal later, and must still find the file then. */
  private void removeTrigger() throws IOException {
    if (isListening() || !process.exists()) {
      tmp.delete(trigger);
      return;
    }
    new ProcessBuilder(
            List.of("sh", "-c", REMOVE_ONCE_SEEN, "sh", "" + process.pid(), socket, trigger))
        .directory(tmp.ours("").toFile())
        .redirectOutput(DISCARD)
        .redirectError(DISCARD)
        .start();
  }

  /** A JVM that is stuck in a pause never answers. */
  private <T> T inTime(Callable<T> step) throws IOException {
    FutureTask<T> task = new FutureTask<>(step);
    Thread thread = new Thread(task, "stackweave-attach");
    thread.setDaemon(true);
    thread.start();
    try {
      return Patience.await(process.pid(), task);
    } catch (ExecutionException | InterruptedException e) {
      throw e.getCause() instanceof IOException failure ? failure : new IOException(e);
    } finally {
      task.cancel(true);
    }
  }

  private static IOException refusal(LinuxProcess process, IOException cause) {
    if (!process.exists()) {
      return new IOException("Process " + process.pid() + " has ended", cause);
    }
    return cause instanceof CannotLoadException
        ? cause
        : new CannotLoadException(
            "Cannot attach to process " + process.pid() + ": " + FailedStarts.describe(cause),
            "Give the JVM a /tmp that it can write to, or " + CannotLoadException.START_WITH_AGENT);
  }
}
