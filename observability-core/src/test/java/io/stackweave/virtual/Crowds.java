package io.stackweave.virtual;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.sun.management.HotSpotDiagnosticMXBean;
import io.stackweave.Capture;
import io.stackweave.Stackweave;
import io.stackweave.Ways;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.internal.probe.SpanTable;
import io.stackweave.testing.Loom;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;

/** Thousands of virtual threads wait, having been started in each of the ways that there are. */
public final class Crowds {
  private static final Semaphore POOL = new Semaphore(0);
  private static final Queue<Thread> STARTED = new ConcurrentLinkedQueue<>();

  private Crowds() {}

  public static void main(String[] arguments) throws Exception {
    try (Stackweave stackweave = Ways.open()) {
      assertThat(stackweave.snapshot("").render("text")).doesNotContain("virtual thread");
      start();
      if (arguments.length == 0) {
        checkUntracked(stackweave);
        return;
      }
      Capture all = stackweave.snapshot("");
      checkCounts(all);
      checkAgainstTheJdk(all, Path.of(arguments[0]).resolve("threads.json"));
      checkFilters(stackweave);
    }
    checkLittleMemory();
  }

  private static void start() throws InterruptedException {
    for (int i = 0; i < 3_000; i++) {
      Loom.start("request-" + i, Crowds::borrowConnection);
    }
    ExecutorService executor = Loom.executor();
    for (int i = 0; i < 200; i++) {
      executor.execute(Crowds::awaitReply);
    }
    Loom.start("größe-名前", Crowds::nap);
    Loom.start("forker", Crowds::fork);
    while (STARTED.size() < 3_204) {
      Thread.sleep(10);
    }
    for (Thread thread : STARTED) {
      Scenes.await(
          thread,
          thread.getName().startsWith("gr") ? Thread.State.TIMED_WAITING : Thread.State.WAITING);
    }
  }

  private static void borrowConnection() {
    STARTED.add(Thread.currentThread());
    POOL.acquireUninterruptibly();
  }

  private static void awaitReply() {
    STARTED.add(Thread.currentThread());
    SpanTable.set(1, 2, Thread.currentThread().getId());
    new CompletableFuture<>().join();
  }

  private static void nap() {
    STARTED.add(Thread.currentThread());
    try {
      Thread.sleep(3_600_000);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Void subtask() {
    STARTED.add(Thread.currentThread());
    Scenes.parkForever();
    return null;
  }

  /** A task scope is found only through the thread that owns it. */
  private static void fork() {
    try {
      Class<?> type = Class.forName("java.util.concurrent.StructuredTaskScope");
      Object scope =
          type.isInterface()
              ? type.getMethod("open").invoke(null)
              : type.getConstructor().newInstance();
      for (int i = 0; i < 2; i++) {
        type.getMethod("fork", Callable.class).invoke(scope, (Callable<Void>) Crowds::subtask);
      }
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("no task scopes", e);
    }
    STARTED.add(Thread.currentThread());
    Scenes.parkForever();
  }

  private static void checkCounts(Capture all) {
    assertThat(Scenes.weightUnder(all, "Crowds.borrowConnection")).isEqualTo(3_000);
    assertThat(Scenes.weightUnder(all, "Crowds.subtask")).isEqualTo(2);
    assertThat(all.render("collapsed").lines().filter(line -> line.contains("borrowConnection")))
        .singleElement()
        .matches(line -> line.endsWith("java.lang.VirtualThread.park 3000"));
    String text = all.render("text");
    assertThat(text)
        .contains(", 3204 of those virtual\n")
        .containsOnlyOnce("Crowds.borrowConnection(");
    assertThat(Scenes.entry(text, "3000 virtual threads: \"request-0\", \"request-1\""))
        .contains("and 2995 more\n   java.lang.Thread.State: WAITING (parking)\n")
        .contains("> (a java.util.concurrent.Semaphore$NonfairSync)");
    assertThat(Scenes.entry(text, "200 virtual threads: #"))
        .contains("# waits: for different objects of java.util.concurrent.CompletableFuture$")
        .contains("# left out: 195 more \"span\" lines");
    assertThat(Scenes.entry(text, "\"größe-名前\" #"))
        .contains(" virtual ", "TIMED_WAITING (sleeping)");
    assertThat(Scenes.samples(all).filter(seen -> seen.has("Crowds.awaitReply")))
        .hasSize(200)
        .allMatch(seen -> seen.sample().span().span() == seen.thread().javaId());
    assertThat(Scenes.samples(all).filter(seen -> seen.has("Crowds.borrowConnection")))
        .allMatch(seen -> seen.sample().state() == ThreadState.WAITING);
  }

  /** The JDK leaves out the frames that it calls hidden. */
  private static void checkAgainstTheJdk(Capture all, Path file) throws Exception {
    Class<?> format = Class.forName(HotSpotDiagnosticMXBean.class.getName() + "$ThreadDumpFormat");
    HotSpotDiagnosticMXBean.class
        .getMethod("dumpThreads", String.class, format)
        .invoke(
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class),
            file.toString(),
            format.getField("JSON").get(null));
    Map<Long, JsonObject> theirs = new HashMap<>();
    JsonObject dump = JsonParser.parseString(Files.readString(file)).getAsJsonObject();
    for (JsonElement container :
        dump.getAsJsonObject("threadDump").getAsJsonArray("threadContainers")) {
      for (JsonElement thread : container.getAsJsonObject().getAsJsonArray("threads")) {
        if (thread.toString().contains("java.lang.VirtualThread.run(")) {
          theirs.put(thread.getAsJsonObject().get("tid").getAsLong(), thread.getAsJsonObject());
        }
      }
    }
    List<Scenes.Seen> ours = Scenes.samples(all).filter(seen -> seen.thread().isVirtual()).toList();
    assertThat(ours.stream().map(seen -> seen.thread().javaId()).collect(Collectors.toSet()))
        .hasSize(ours.size())
        .isEqualTo(theirs.keySet());
    for (Scenes.Seen seen : ours) {
      JsonObject thread = theirs.get(seen.thread().javaId());
      String name = thread.get("name").getAsString();
      assertThat(seen.thread().name())
          .isEqualTo(name.isEmpty() ? "(unnamed virtual threads)" : name);
      List<String> frames = new ArrayList<>();
      thread
          .getAsJsonArray("stack")
          .forEach(frame -> frames.add(frame.getAsString().replaceFirst("^.*/", "")));
      assertThat(seen.stack().stream().map(Crowds::asTheJdkPrints).toList())
          .startsWith(frames.get(0))
          .containsSubsequence(frames);
    }
  }

  private static String asTheJdkPrints(Frame frame) {
    return frame.name() + "(" + frame.source().inStackTrace() + ")";
  }

  private static void checkFilters(Stackweave stackweave) {
    assertThat(
            Scenes.samples(stackweave.snapshot("request-17?,main"))
                .map(seen -> seen.thread().name()))
        .hasSize(11)
        .contains("main", "request-170", "request-179");
    assertThat(Scenes.notes(stackweave.snapshot("nobody")))
        .anyMatch(note -> note.startsWith("No thread's name"));
  }

  private static void checkLittleMemory() {
    try (Stackweave small = Ways.open("memory-limit", "2MB")) {
      Capture all = small.snapshot("");
      assertThat(Scenes.weightUnder(all, "Crowds.borrowConnection")).isEqualTo(3_000);
      assertThat(RecordedCapture.recordingOf(all).bytes()).isLessThan(1 << 20);
      assertThat(all.render("text"))
          .contains("\n3000 virtual threads: ", "\n\"größe-名前\" #")
          .contains("Another 2331 are counted under their stacks");
    }
  }

  private static void checkUntracked(Stackweave stackweave) {
    Capture all = stackweave.snapshot("");
    assertThat(Scenes.weightUnder(all, "Crowds.awaitReply")).isEqualTo(200);
    assertThat(Scenes.weightUnder(all, "Crowds.borrowConnection")).isZero();
    assertThat(all.render("text"))
        .contains("no list of 3002 virtual threads", "jdk.trackAllThreads=false");
  }
}
