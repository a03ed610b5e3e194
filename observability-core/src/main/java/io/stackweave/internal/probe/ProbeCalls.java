package io.stackweave.internal.probe;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.stackweave.internal.hotspot.tables.ProbeStruct;
import io.stackweave.internal.target.ProcessFacts;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Drives the probe in the JVM that is sampled. From {@link #activate} to {@link #deactivate}, one
 * thread makes the calls that change or read what is being sampled. A call to another process takes
 * some 20 microseconds of that one's time, so they should be few.
 */
public final class ProbeCalls {
  /** Refusals of {@link #activate}; the third is that no signal is free. */
  public static final int TOO_MANY_CLIENTS = -1, NO_MEMORY = -2;

  /** How many channels a client has. Its ring is named by any of them. */
  public static final int CLIENT_CHANNELS = 16;

  /** Kinds of channel. */
  public static final int SNAPSHOT = 1, CPU = 2, WALL = 3, HOOKED = 4;

  /** Results of {@link #sampleThread}. */
  public static final int COPIED = 0, SIGNALLED = 1, GONE = 2, RING_FULL = 3;

  /** The length of an array for a sleep: CPU time, call or -1, six arguments, sp and pc. */
  public static final int SLEEP_WORDS = 10;

  /** The most threads that are sampled. */
  public static final int MAX_THREADS = 1 << 16;

  /** What {@link #channelThreads} lists: the last are those that a signal is on its way to. */
  public static final int ALL_THREADS = 0, THREADS_WITH_TIMES = 1, UNANSWERED_THREADS = 2;

  private static final byte[] NO_BUFFER = {};

  private final Link link;

  public ProbeCalls(Link link) {
    this.link = link;
  }

  /**
   * What {@link #maintain} has found.
   *
   * @param threadsUnseen some threads have started while another tool had replaced the probe's hook
   * @param signal the one in use; 0 if it was taken, and none is free
   */
  public record Upkeep(boolean threadsStarted, boolean threadsUnseen, int signal) {}

  /** A thread of a channel. Its CPU time is 0 unless that was asked for. */
  public record ChannelThread(int slot, int serial, int tid, long cpuTime) {}

  /** What one of several calls has returned, and the words that it has filled in. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  public record Answer(long result, long[] words) {}

  /** Of the whole process, since its start. */
  public record Usage(long systemNanos, long pageFaults, long contextSwitches) {}

  public Link link() {
    return link;
  }

  /** Tells the handler where HotSpot keeps things, in the order of {@code struct layouts}. */
  public boolean connect(List<ProbeStruct> layouts) {
    long[] words =
        layouts.stream()
            .map(one -> one.toWords(OwnCalls.layoutFields(one.name(), one.wordCount())))
            .flatMapToLong(Arrays::stream)
            .toArray();
    return callWithWords("connect", words) != 0;
  }

  /**
   * Turns DebugNonSafepoints on, if the layout has its address. Returns the last compile id from
   * before the probe first did so, or -1 if it never has.
   */
  public long recordInlining() {
    return call("record_inlining");
  }

  /** What {@link ProcessFacts} wants to know of the loader, and of the thread that it ran on. */
  public Map<String, Long> loaderSymbols() {
    return Map.of(
        ProcessFacts.LOAD_COUNTER, call("load_counter"),
        ProcessFacts.PROBE_LINK, call("own_link"),
        ProcessFacts.OPENER_TID, call("joined_tid"));
  }

  /** Waits, in native code, while a thread of this process is loading a library. */
  void awaitLoader() {
    call("await_loader");
  }

  /** The address of the table that {@link SpanTable} writes. */
  public long spanTable() {
    return call("span_table");
  }

  /**
   * Installs the handler, maps a ring, and starts to follow threads. Returns the client's first
   * channel.
   */
  public int activate(long ringBytes, long stackBytes) {
    return (int) call("activate", ringBytes, stackBytes);
  }

  /** Closes the client's channels, and unmaps its ring. */
  public void deactivate(int firstChannel) {
    call("deactivate", firstChannel);
  }

  /** Looks for a stolen signal, new signal handlers, and threads as {@link #threadsScan} does. */
  public Upkeep maintain(boolean force) {
    int found = (int) call("maintain", force ? 1 : 0);
    return new Upkeep((found & 1) != 0, (found & 2) != 0, (found & 4) != 0 ? 0 : found >> 8);
  }

  /** Keeps our signal away from the application's new handlers on alternate stacks. */
  public void guardHandlers() {
    call("guard_handlers");
  }

  /** Returns 0 if the thread that the channel needs cannot be started. */
  public int channelOpen(int channel, int kind, long intervalNanos) {
    return (int) call("channel_open", channel, kind, intervalNanos);
  }

  /**
   * Puts the weight of sleeping threads in the ring. Returns the ring's position from which on no
   * record refers to an earlier one.
   */
  public long channelFlush(int channel) {
    return call("channel_flush", channel);
  }

  /** Puts the weight that a wall profile's sleeping threads have gathered so far in the ring. */
  public void channelCheckpoint(int channel) {
    call("channel_checkpoint", channel);
  }

  public void channelClose(int channel) {
    call("channel_close", channel);
  }

  /** Returns the weight that has found no stack since the last call. */
  public long channelTakeLost(int channel) {
    return call("channel_take_lost", channel);
  }

  public long channelFailedTimers(int channel) {
    return call("channel_failed_timers", channel);
  }

  /**
   * Finds threads that have started or ended; unless forced, only if their number has changed.
   * Returns a number that changes with each start of a thread.
   */
  public int threadsScan(int force) {
    return (int) call("threads_scan", force);
  }

  /**
   * Fills in slot, serial, tid and Java id for as many threads as fit, and returns how many there
   * are.
   */
  public int threadsList(long[] into) {
    return (int) callWithWords("threads_list", into);
  }

  /** The threads that a channel includes. */
  public List<ChannelThread> channelThreads(int channel, int which) {
    long[] words = new long[4 * 128];
    int count;
    while ((count = (int) callWithWords("channel_threads", words, channel, which))
        > words.length / 4) {
      if (count > MAX_THREADS) {
        throw new IllegalStateException("The probe tells of " + count + " threads");
      }
      words = new long[4 * (count + 64)];
    }
    List<ChannelThread> threads = new ArrayList<>();
    for (int at = 0; at < 4 * count; at += 4) {
      threads.add(
          new ChannelThread(
              (int) words[at], (int) words[at + 1], (int) words[at + 2], words[at + 3]));
    }
    return threads;
  }

  /** Handles a signal for the kernel's counters, and returns its number; 0 if none is free. */
  public int counterSignal(boolean trap) {
    return (int) call("counter_signal", trap ? 1 : 0);
  }

  /**
   * Makes a thread answer that signal in place of its timer's, or ends that. Returns false if the
   * thread is gone, or blocks the signal.
   */
  public boolean counterSelect(int slot, int serial, int channel, boolean counted) {
    return call("counter_select", slot, serial, channel, counted ? 1 : 0) != 0;
  }

  public Usage processUsage() {
    long[] words = new long[3];
    callWithWords("process_usage", words);
    return new Usage(words[0], words[1], words[2]);
  }

  /** Tells of the JavaThreads whose start the probe has not seen. */
  public void threadsTie(long[] javaThreads) {
    callWithWords("threads_tie", javaThreads);
  }

  /** Includes a thread in a channel, as all are at first, or leaves it out. */
  public void threadSelect(int slot, int serial, int channel, int selected) {
    call("thread_select", slot, serial, channel, selected);
  }

  /** Copies a sleeping thread's stack and fills in its sleep, or asks a running one for it. */
  public int sampleThread(int slot, int serial, int channel, long @Nullable [] sleep) {
    return (int)
        callWithWords("sample_thread", sleep == null ? new long[0] : sleep, slot, serial, channel);
  }

  /** The same for several threads in one round trip. Each is given as its slot and serial. */
  public List<Answer> sampleThreads(List<long[]> threads, int channel) {
    return callEach(
        "sample_thread",
        threads.stream().map(thread -> new long[] {thread[0], thread[1], channel}).toList(),
        SLEEP_WORDS);
  }

  /** Signals a sleeping thread, if its CPU time is still this. Returns 1 if an answer may come. */
  public int signalSleeper(int slot, int serial, int channel, long cpuTime) {
    return (int) call("signal_sleeper", slot, serial, channel, cpuTime);
  }

  /** Returns 1 if a signal is on its way to the thread, which does not block it. */
  public int answerIsComing(int slot, int serial) {
    return (int) call("answer_is_coming", slot, serial);
  }

  /**
   * For a thread that was asked for its stack and runs on: copies its Java frames, if they rest.
   */
  public void sampleJavaFrames(int slot, int serial, int channel) {
    call("sample_java_frames", slot, serial, channel);
  }

  /**
   * Has a word of 4 or 8 bytes read whenever a running thread's stack is taken for a snapshot's
   * channel. Returns the watch's number, which is -1 if there are too many.
   */
  public int watchWord(int channel, int serial, long address, int size, long value) {
    return (int) callWithWords("watch_word", new long[] {address, size, value}, channel, serial);
  }

  /** Returns whether a stack was taken, and the word had its value each time. */
  public boolean watchEnd(int channel, int watch) {
    return call("watch_end", channel, watch) != 0;
  }

  /**
   * Returns 1 if a thread sleeps in a futex call. {@code sleep} holds the last answer for that
   * thread, and is brought up to date.
   */
  public int futexSleep(int slot, int serial, long[] sleep) {
    return (int) callWithWords("futex_sleep", sleep, slot, serial);
  }

  /** When an {@code enum condition} was last met, on the clock of {@link System#nanoTime}; or 0. */
  public long conditionMetAt(int condition) {
    return call("condition_met_at", condition);
  }

  /** In nanoseconds; -1 if the thread is gone. */
  public long threadCpuTime(int tid) {
    return call("thread_cpu_time", tid);
  }

  /** The same for several threads in one round trip. */
  public long[] threadCpuTimes(IntStream tids) {
    return callEach("thread_cpu_time", tids.mapToObj(tid -> new long[] {tid}).toList(), 0).stream()
        .mapToLong(Answer::result)
        .toArray();
  }

  public long processCpuTime() {
    return call("process_cpu_time");
  }

  /** The process's id as it knows it, which differs in a container. */
  public long pid() {
    return call("pid");
  }

  public int signal() {
    return (int) call("signal");
  }

  public long handlerCalls() {
    return call("handler_calls");
  }

  public long handlerTime() {
    return call("handler_time");
  }

  /**
   * Starts the stall watchdog, unless another client has it. The path, for a JVM that never
   * resumes, ends with a NUL.
   */
  public int watchdogStart(int channel, long thresholdNanos, byte[] reportPath) {
    return (int) call("watchdog_start", reportPath, channel, thresholdNanos);
  }

  /** Tells the watchdog that Java runs. */
  public void heartbeat() {
    call("heartbeat");
  }

  /** The calls for the events that follow allocations. */
  public AllocationCalls allocations() {
    return new AllocationCalls(this);
  }

  /**
   * Reads a file, or a link, under the process's own {@code /proc/self}. Returns how many bytes it
   * has put in the array, or -1.
   */
  public int readOwnFile(String name, boolean isLink, long offset, byte[] into) {
    Arrays.fill(into, (byte) 0);
    ByteBuffer.wrap(into).put(name.getBytes(UTF_8));
    return (int) call("read_own_file", into, isLink ? 1 : 0, offset);
  }

  long ringUsed(int channel) {
    return call("ring_used", channel);
  }

  long ringCapacity(int channel) {
    return call("ring_capacity", channel);
  }

  long ringWritten(int channel) {
    return call("ring_written", channel);
  }

  /** Frees the last batch, and fills in the address, position and size of the next. */
  void ringTake(int channel, long[] batch) {
    callWithWords("ring_take", batch, channel);
  }

  long call(String name, long... arguments) {
    return call(name, NO_BUFFER, arguments);
  }

  long callWithWords(String name, long[] words, long... arguments) {
    ByteBuffer buffer =
        ByteBuffer.allocate(Long.BYTES * words.length).order(ByteOrder.nativeOrder());
    buffer.asLongBuffer().put(words);
    long result = call(name, buffer.array(), arguments);
    buffer.asLongBuffer().get(words);
    return result;
  }

  long call(String name, byte[] buffer, long... arguments) {
    return checked(
        name, arguments, link.call(name, Arrays.copyOf(arguments, Link.ARGUMENTS), buffer));
  }

  /** The table is that of {@code call_each} in {@code server/calls.c}. */
  private List<Answer> callEach(String name, List<long[]> arguments, int words) {
    int width = 1 + Link.ARGUMENTS + words;
    ByteBuffer table = ByteBuffer.allocate(Link.NAME_BYTES + Long.BYTES * width * arguments.size());
    table.order(ByteOrder.nativeOrder()).put(name.getBytes(UTF_8));
    LongBuffer rows = table.position(Link.NAME_BYTES).asLongBuffer();
    for (int row = 0; row < arguments.size(); row++) {
      rows.put(row * width + 1, arguments.get(row));
    }
    if (!arguments.isEmpty()) {
      call("each", table.array(), (long) Long.BYTES * width);
    }
    List<Answer> answers = new ArrayList<>();
    for (int row = 0; row < arguments.size(); row++) {
      long[] filled = new long[words];
      rows.get((row + 1) * width - words, filled);
      answers.add(new Answer(checked(name, arguments.get(row), rows.get(row * width)), filled));
    }
    return answers;
  }

  private static long checked(String name, long[] arguments, long result) {
    if (result == Link.REFUSED) {
      throw new IllegalStateException(
          "The probe refused the call " + name + Arrays.toString(arguments));
    }
    return result;
  }
}
