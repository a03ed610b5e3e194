package io.stackweave.jmx.internal.beans;

import static javax.management.MBeanOperationInfo.ACTION;
import static javax.management.MBeanOperationInfo.INFO;

import java.util.List;

/** The MBean {@code stackweave:type=Profiler}. */
@Described("Thread dumps and profiles with Java and native frames in one stack")
public interface ProfilerMXBean {
  String ID = "A capture's id; 0 means the latest finished one";
  String TEXT_FORMAT = "text, collapsed, json or html; options follow, as in: collapsed threads";
  String ANY_FORMAT =
      "html, text, collapsed, json, jfr, speedscope, pprof, otlp or otf2; options follow the name";
  String TRACE = "A trace id: 32 hexadecimal digits";

  @Described("Whether captures can be taken; if not, Status says why")
  boolean isAvailable();

  @Described("What works and, for what does not, the cause and the cure")
  String getStatus();

  @Described("Status, line by line; double-click the value to open it")
  List<String> getStatusLines();

  @Described("The captures that are running, and how far they are")
  String getProgress();

  @Described("The latest finished capture, for which the id 0 stands")
  String getLatest();

  @Described("The running and the kept captures, newest first")
  List<CaptureRow> getCaptures();

  @Described("The captures on one line each, newest first; double-click the value to open it")
  List<String> getCaptureLines();

  @Described("Whether continuous mode is on")
  boolean isContinuous();

  @Described(value = "Looks at the JVM for up to 15 seconds, and says what is wrong", rank = 1)
  String diagnose();

  @Described("Like diagnose, with a longer look, which finds slower leaks")
  String diagnoseFor(@Described("How long to look at most: 2 to 1800") int seconds);

  @Described(value = "Returns the latest diagnosis", impact = INFO)
  String renderDiagnosis(@Described("text, json or html") String format);

  @Described("Saves the latest diagnosis as one page with its evidence, and returns its path")
  String saveDiagnosis();

  @Described(value = "Takes a snapshot of all threads, and returns it as text", rank = 2)
  String threadDump();

  @Described(value = "Like threadDump, with equal stacks folded into one", rank = 3)
  String threadDumpGrouped();

  @Described(
      value = "Samples CPU time for 10 seconds, saves a flame graph, and returns its path",
      rank = 4)
  String flameGraphCpu();

  @Described(
      value =
          "Samples running and waiting threads for 10 seconds, saves a flame graph, and returns its"
              + " path",
      rank = 5)
  String flameGraphWall();

  @Described("Says what holds the Java heap. The application stands still for some milliseconds")
  String heap();

  @Described(value = "Says where the process's resident memory is", impact = INFO)
  String memory();

  @Described(value = "Like memory, and says which part of it grows", impact = INFO)
  String memoryGrowth(
      @Described("For how long to watch, up to 600; 0 looks only once") int seconds,
      @Described("text or json") String format);

  @Described(value = "Returns the latest finished capture as text", impact = INFO)
  String renderLatest();

  @Described("Saves the latest finished capture as a web page, and returns its path")
  String saveLatest();

  @Described("Queues the latest finished capture for the collector, and says how it stands")
  String exportLatest();

  @Described(
      "Like threadDump, with each frame's arguments and locals; needs the setting allow-values")
  String threadDumpWithValues(
      @Described("Comma-separated globs on thread names; empty means all") String threads);

  @Described("Takes one stack from each matching thread, and returns the capture's id")
  long snapshot(
      @Described("Comma-separated globs on thread names; empty means all") String threads);

  @Described("Samples all threads, and returns the capture's id when it is done")
  long profile(
      @Described(
              "cpu, wall, lock, alloc, live, native-alloc, native-live, thread-live, fd-live,"
                  + " page-faults, context-switches, cycles, instructions, cache-misses or"
                  + " branch-misses")
          String event,
      @Described("How long to sample: 1 to 86400") int seconds,
      @Described(
              "The time between samples: 1 to 60000; 10 suits cpu and lock, 50 wall, and 0 the"
                  + " others")
          int intervalMillis);

  @Described("Starts a capture, and returns its id without waiting")
  long start(
      @Described(
              "As in: event=wall duration=30s interval=20ms threads=http-*; empty means cpu for"
                  + " 30s")
          String options);

  @Described(value = "Ends a capture early, and returns when it is ready", impact = ACTION)
  void stop(@Described("The id that start returned") long id);

  @Described(value = "Returns a capture as text", impact = INFO)
  String render(@Described(ID) long id, @Described(TEXT_FORMAT) String format);

  @Described("Writes a capture under output-dir on the application's machine, and returns the path")
  String save(@Described(ID) long id, @Described(ANY_FORMAT) String format);

  @Described(value = "Returns the bytes that save would write; otf2 comes as a zip", impact = INFO)
  byte[] download(@Described(ID) long id, @Described(ANY_FORMAT) String format);

  @Described("Queues a capture for the collector, and says how it stands")
  String export(@Described(ID) long id);

  @Described(value = "Returns the samples that were taken under one trace, as text", impact = INFO)
  String renderTrace(
      @Described(ID) long id,
      @Described(TRACE) String traceId,
      @Described(TEXT_FORMAT) String format);

  @Described(
      value = "Starts continuous mode, as the continuous.* settings describe it",
      impact = ACTION)
  void startContinuous();

  @Described(value = "Ends the current period, and stops continuous mode", impact = ACTION)
  void stopContinuous();

  @Described("Turns the last seconds of continuous mode into a capture, and returns its id")
  long recent(
      @Described("cpu, wall, alloc or lock") String event,
      @Described("How far to look back") int seconds);
}
