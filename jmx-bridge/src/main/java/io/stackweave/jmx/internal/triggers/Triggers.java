package io.stackweave.jmx.internal.triggers;

import io.micrometer.core.instrument.Tag;
import io.stackweave.Capture;
import io.stackweave.CaptureListener;
import io.stackweave.Exporter;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.internal.bridge.Diagnostics;
import io.stackweave.internal.bridge.Supervised;
import io.stackweave.jmx.internal.meters.Poll;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The rules, and the one thread that polls their meters and delivers their captures. With no rule
 * there is no timer, and no thread but while a stall's capture is saved.
 */
public final class Triggers {
  private static final int MAX_RULES = 100;
  private static final String THREAD = "stackweave-triggers";
  private static final String FAILED = "A trigger was not handled: ";

  private final Stackweave stackweave;
  private final TriggerSettings settings;
  private final MeterSource meters;
  private final Predicate<String> watchedElsewhere;
  private final Diagnoser diagnoser;
  private final Responder responder;
  private final HourlyCap hourlyCap;
  private final Cooldown stallCooldown;
  private final List<Watch> watches = new CopyOnWriteArrayList<>();
  private final List<String> settingProblems;
  private final CaptureListener listener = new Listener();
  private final ScheduledThreadPoolExecutor thread =
      new ScheduledThreadPoolExecutor(1, Triggers::daemon, new ThreadPoolExecutor.DiscardPolicy());
  private @Nullable Future<?> timer;
  private @Nullable Poll lastPoll;
  private int lastNumber;
  private final Supervised supervised;
  private long nextPollNanos = System.nanoTime();

  /**
   * Reads the settings, and starts nothing.
   *
   * @param watchedElsewhere whether another copy of Stackweave acts on the rule with this text
   */
  public Triggers(
      Stackweave stackweave,
      Settings settings,
      Exporter exporter,
      MeterSource meters,
      Predicate<String> watchedElsewhere) {
    this.stackweave = stackweave;
    this.settings = TriggerSettings.read(settings);
    this.meters = meters;
    supervised =
        stackweave instanceof Diagnostics engine
            ? engine.supervise(THREAD)
            : Supervised.alone(THREAD);
    this.watchedElsewhere = watchedElsewhere;
    diagnoser = new Diagnoser(stackweave);
    responder = new Responder(stackweave, diagnoser, exporter, this.settings.maxDiskBytes());
    hourlyCap = new HourlyCap(this.settings.maxPerHour());
    stallCooldown = new Cooldown(this.settings.defaults().cooldown());
    settingProblems = new CopyOnWriteArrayList<>(this.settings.problems());
    thread.setKeepAliveTime(5, TimeUnit.SECONDS);
    thread.allowCoreThreadTimeOut(true);
    thread.setRemoveOnCancelPolicy(true);
  }

  public void start() {
    stackweave.addListener(listener);
    for (String rule : settings.rules().stream().limit(MAX_RULES + 1).toList()) {
      try {
        add(rule);
      } catch (IllegalArgumentException e) {
        settingProblems.add(String.valueOf(e.getMessage()));
      }
    }
    settingProblems.forEach(problem -> Log.write(Level.WARNING, problem));
  }

  /** Adds a rule unless it is there already, and returns its number. */
  public synchronized int add(String text) {
    Rule rule = Rule.parse(text, settings.defaults());
    for (RuleRow row : rules()) {
      if (row.rule().equals(rule.text())) {
        return row.number();
      }
    }
    if (watches.size() == MAX_RULES) {
      throw new IllegalArgumentException("There are too many rules; allowed: " + MAX_RULES);
    }
    watches.add(new Watch(++lastNumber, rule, System.nanoTime()));
    if (timer == null) {
      long period = settings.period().toNanos();
      timer = thread.scheduleWithFixedDelay(this::poll, 0, period, TimeUnit.NANOSECONDS);
    }
    return lastNumber;
  }

  public synchronized void remove(int number) {
    if (!watches.removeIf(watch -> watch.row().number() == number)) {
      throw new IllegalArgumentException(
          "No rule has the number "
              + number
              + "; there are: "
              + rules().stream().map(RuleRow::number).toList());
    }
    if (watches.isEmpty()) {
      removeAll();
    }
  }

  public synchronized void removeAll() {
    watches.clear();
    if (timer != null) {
      timer.cancel(false);
      timer = null;
      thread.execute(this::releaseMeters);
    }
  }

  public boolean hasRules() {
    return !watches.isEmpty();
  }

  /** An event of a timer has ended, on any thread. */
  public void hear(String name, long nanos, Supplier<List<Tag>> tags) {
    for (Watch watch : watches) {
      watch.hear(name, nanos, tags);
    }
  }

  public Diagnoser diagnoser() {
    return diagnoser;
  }

  public List<RuleRow> rules() {
    return watches.stream().map(Watch::row).toList();
  }

  public List<String> problems() {
    List<String> problems = new ArrayList<>(settingProblems);
    rules().stream()
        .filter(row -> !row.problem().isEmpty())
        .forEach(row -> problems.add(row.line()));
    return problems;
  }

  public List<String> history() {
    return responder.history();
  }

  public int firedInLastHour() {
    return hourlyCap.used(System.nanoTime());
  }

  public String limits() {
    return "cooldown "
        + settings.defaults().cooldown().toSeconds()
        + "s, "
        + settings.maxPerHour()
        + " an hour, "
        + (settings.maxDiskBytes() >> 10)
        + " KB on disk";
  }

  public List<String> statusLines() {
    List<String> lines = new ArrayList<>();
    int count = watches.size();
    int fired = firedInLastHour();
    lines.add(
        "Triggers: "
            + (count == 0 ? "no rules" : count + (count == 1 ? " rule" : " rules"))
            + (fired == 0
                ? ""
                : ". Captures that a rule or a stall started in the last hour: " + fired));
    problems().forEach(problem -> lines.add("Triggers: " + problem));
    return lines;
  }

  public synchronized List<String> meterNames() {
    List<String> names =
        meters.registry().getMeters().stream()
            .map(meter -> meter.getId().getName())
            .distinct()
            .sorted()
            .toList();
    if (watches.isEmpty()) {
      meters.release();
    }
    return names;
  }

  /** Lets a file that is being saved become whole, within a deadline. */
  public void close() {
    stackweave.removeListener(listener);
    removeAll();
    thread.shutdown();
    try {
      if (!thread.awaitTermination(5, TimeUnit.SECONDS)) {
        thread.shutdownNow();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** A task that throws would never be scheduled again. */
  private void poll() {
    if (System.nanoTime() - nextPollNanos < 0) {
      return;
    }
    try {
      pollRules();
      supervised.worked();
    } catch (RuntimeException | Error e) {
      nextPollNanos = System.nanoTime() + supervised.failed(FAILED, e);
    }
  }

  private void pollRules() {
    Poll poll = new Poll(meters::registry, System.nanoTime(), lastPoll);
    lastPoll = poll;
    // Firing takes time, so it waits until every meter has been read.
    List<Runnable> firings = new ArrayList<>();
    for (Watch watch : watches) {
      if (watchedElsewhere.test(watch.rule().text())) {
        watch.leaveToAnotherCopy();
      } else {
        watch
            .poll(poll, hourlyCap::admit)
            .ifPresent(reason -> firings.add(() -> responder.fire(watch.rule().action(), reason)));
      }
    }
    firings.forEach(Runnable::run);
    responder.noteFailures();
  }

  private void releaseMeters() {
    lastPoll = null;
    meters.release();
  }

  private void stalled(Capture capture) {
    long nanos = System.nanoTime();
    if (stallCooldown.leftNanos(nanos) > 0) {
      responder.skip(capture, "triggers.cooldown");
    } else if (!hourlyCap.admit(nanos)) {
      responder.skip(capture, "triggers.max-per-hour");
    } else {
      stallCooldown.begin(nanos);
      responder.deliver(capture, settings.defaults());
    }
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(null, work, THREAD, 0, false);
    thread.setDaemon(true);
    return thread;
  }

  private final class Listener implements CaptureListener {
    @Override
    public void captureFinished(Capture capture) {
      // Queued behind the poll that started the capture, so its id is known by then.
      if (capture.reason().startsWith(Watch.REASON_PREFIX)) {
        thread.execute(() -> supervised.attempt(FAILED, () -> responder.finished(capture)));
      }
    }

    @Override
    public void stallCaptured(Capture capture) {
      thread.execute(() -> supervised.attempt(FAILED, () -> stalled(capture)));
    }
  }
}
