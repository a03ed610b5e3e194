package io.stackweave.internal.output.analysis;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.output.Examples;
import io.stackweave.internal.output.ProfileBuilder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AnalysisTest {
  @ParameterizedTest
  @CsvSource({
    "pool-1-thread-48, pool-1-thread-*",
    "GC Thread#0, GC Thread#*",
    "http-nio-8080-exec-3, http-nio-8080-exec-*",
    "worker7, worker*",
    "qtp-17 (idle), qtp-* (idle)",
    "G1 Service, G1 Service",
    "C2 CompilerThread, C2 CompilerThread"
  })
  void aPoolIsANameWithoutItsSerialNumber(String thread, String pool) {
    assertThat(Pools.of(thread)).isEqualTo(pool);
  }

  /** Root first; a frame with a dot and no plus is Java's. */
  @ParameterizedTest
  @CsvSource({
    "clone3 start_thread ThreadJavaMain JavaMain jni_invoke_static call_stub A.main, A.main",
    "libc.so.6+0x10 libc.so.6+0x20 libjvm.so+0x30 call_stub A.run B.c call_stub C.d, A.run",
    "clone3 start_thread thread_native_entry Thread::call_run VMThread::run, VMThread::run",
    "clone3 start_thread poller jni_CallVoidMethod call_stub A.event, poller",
    "clone3 start_thread, start_thread",
    "main start_thread work, main"
  })
  void onlyWhatStartsAThreadIsFolded(String stack, String newRoot) {
    Definitions.Builder builder = new Definitions.Builder();
    int leaf = NO_CONTEXT;
    for (String name : stack.split(" ", -1)) {
      leaf =
          builder.context(
              leaf,
              builder.frame(
                  name.matches("\\w+\\.\\w+") ? Examples.java(name) : Examples.in("", name)));
    }
    Definitions definitions = builder.build();
    NameTree tree = new NameTree(definitions, new Plumbing(definitions)::isAbove);
    int root = tree.nodeOf(leaf);
    while (tree.parent(root) != NO_CONTEXT) {
      root = tree.parent(root);
    }
    assertThat(tree.frame(root).name()).isEqualTo(newRoot);
  }

  /** Leaf first, for so many threads of one pool that never leave the stack. */
  @ParameterizedTest
  @CsvSource({
    "1, WAITING, java.util.concurrent.ThreadPoolExecutor.getTask, true",
    "1, WAITING, java.lang.Object.wait java.util.TimerThread.mainLoop, true",
    "1, WAITING, java.lang.Object.wait app.Task.run java.util.TimerThread.mainLoop, false",
    "1, WAITING, java.lang.Thread.join app.App.main, true",
    "1, WAITING, java.lang.Thread.sleep app.App.retry app.App.main, false",
    "9, WAITING, java.lang.Object.wait app.Worker.run, true",
    "1, WAITING, java.lang.Object.wait app.Worker.run, false",
    "1, WAITING, java.util.concurrent.LinkedBlockingQueue.take app.Worker.run, true",
    "1, TIMED_WAITING, java.lang.Thread.sleep app.Ticker.run, true",
    "1, TIMED_WAITING, java.lang.Thread.sleep sun.net.www.http.KeepAliveCache.run, true",
    "1, TIMED_WAITING, java.lang.Object.wait lib.Exporter.pause lib.Exporter.loop lib.Exporter.run,"
        + " true",
    "1, TIMED_WAITING, java.lang.Object.wait lib.Pool.borrow app.Worker.run, false",
    "1, WAITING, java.util.concurrent.CompletableFuture.get lib.Exporter.run, false",
    "9, WAITING, java.util.concurrent.locks.LockSupport.park java.util.concurrent.Semaphore.acquire"
        + " app.Worker.run, false",
    "9, WAITING, java.util.concurrent.locks.LockSupport.park"
        + " java.util.concurrent.ArrayBlockingQueue.put app.Worker.run, false",
    "9, WAITING, java.util.concurrent.locks.LockSupport.park"
        + " java.util.concurrent.CompletableFuture.get app.Worker.run, false",
    "9, WAITING, java.util.concurrent.CountDownLatch.await app.Worker.run, false",
    "9, BLOCKED, app.Worker.run, false",
    "1, RUNNABLE, sun.nio.ch.SelectorImpl.select org.apache.kafka.common.network.Selector.poll"
        + " org.apache.kafka.clients.consumer.KafkaConsumer.poll app.Feed.next app.Feed.run"
        + " java.util.concurrent.ThreadPoolExecutor.runWorker, true",
    "1, RUNNABLE, sun.nio.ch.SelectorImpl.select org.apache.kafka.common.network.Selector.poll"
        + " org.apache.kafka.clients.consumer.KafkaConsumer.commitSync app.Feed.next app.Feed.run,"
        + " false",
    "1, RUNNABLE, app.Json.parse org.apache.kafka.clients.consumer.KafkaConsumer.poll app.Feed.run,"
        + " false",
    "9, WAITING, java.util.concurrent.locks.ReentrantLock.lock app.Worker.run, false",
    "9, WAITING, java.lang.Object.wait app.Db.borrow app.Orders.load app.Worker.run, false",
    "9, WAITING, java.lang.Thread.sleep app.Job.run"
        + " java.util.concurrent.ThreadPoolExecutor.runWorker, false"
  })
  void onlyAThreadThatWaitsForWorkIsIdle(
      int threads, ThreadState state, String stack, boolean idle) {
    ProfileBuilder profile = new ProfileBuilder(Event.WALL, 1000);
    for (int id = 0; id < threads; id++) {
      profile.add("worker-" + id, 0, 100, state, Examples.inJavaThread(stack.split(" ", -1)));
    }
    Recording recording = profile.build();
    assertThat(IdleThreads.in(recording).test(recording.samples().get(0))).isEqualTo(idle);
  }
}
