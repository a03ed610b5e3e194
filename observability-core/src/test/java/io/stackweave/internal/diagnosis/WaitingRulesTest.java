package io.stackweave.internal.diagnosis;

import static io.stackweave.internal.definitions.ThreadState.BLOCKED;
import static io.stackweave.internal.definitions.ThreadState.RUNNABLE;
import static io.stackweave.internal.definitions.ThreadState.TIMED_WAITING;
import static io.stackweave.internal.definitions.ThreadState.WAITING;
import static io.stackweave.internal.diagnosis.Scene.READ;
import static io.stackweave.internal.diagnosis.Scene.REQUEST;
import static io.stackweave.internal.diagnosis.Scene.TASK;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Queue;
import io.stackweave.internal.definitions.Virtual;
import io.stackweave.internal.definitions.properties.Pool;
import io.stackweave.internal.definitions.properties.Waits;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Kind;
import io.stackweave.internal.diagnosis.finding.Severity;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WaitingRulesTest {
  private static final String BORROW = "com.zaxxer.hikari.util.ConcurrentBag.borrow";
  private static final String PARK = "jdk.internal.misc.Unsafe.park";
  private static final String TAKE = "java.util.concurrent.ArrayBlockingQueue.take";
  private static final String SLEEP = "java.lang.Thread.sleep";

  private final Scene scene = new Scene();

  @Test
  void aDeadlockIsNotAlsoContention() {
    scene
        .waits("pay", 2, 10_000, BLOCKED, "app.Account.move", TASK)
        .dumped("pay-1", waitsFor("pay-2", true), BLOCKED, "app.Account.move", TASK)
        .dumped("pay-2", waitsFor("pay-1", true), BLOCKED, "app.Account.move", TASK);
    assertThat(scene.troubles()).containsExactly(Kind.DEADLOCK);
    assertThat(scene.assess().fine()).doesNotContain("locks", "long waits");
    assertThat(scene.cause(Kind.DEADLOCK).where()).containsExactly("app.Account.move");
  }

  @Test
  void namesALocksHolderBeforeTheQueueBehindIt() {
    contend("read", SLEEP, "app.Cache.reload");
    assertThat(scene.wanted()).containsExactly(Event.LOCK);
    assertThat(scene.cause(Kind.LOCK_CONTENTION).where())
        .containsExactly("app.Cache.reload", "app.Cache.get");
  }

  @Test
  void consumersThatAwaitWorkInTurnHarmOnlyRequests() {
    contend("read", "sun.nio.ch.SelectorImpl.select", "app.Cache.get");
    assertThat(scene.troubles()).isEmpty();
    scene.waits("http", 8, 200, BLOCKED, "app.Cache.get", REQUEST).cause(Kind.LOCK_CONTENTION);
  }

  @Test
  void aConsumerThatLocksItsProducersOutIsATrouble() {
    contend("read", PARK, TAKE, "app.Inbox.next");
    assertThat(scene.cause(Kind.LOCK_CONTENTION).where()).startsWith("app.Inbox.next");
  }

  @Test
  void aLockThatAnIdleThreadHoldsWasNotReleased() {
    contend("read", PARK, TAKE, TASK);
    Finding finding = scene.cause(Kind.LOCK_CONTENTION);
    assertThat(finding.summary()).contains("not released", "Cache.get");
    assertThat(finding.evidence()).containsExactly("\"loader-1\" has it, and is idle.");
  }

  @Test
  void aLockWhoseHolderHasEndedNamesThatThread() {
    String lock = "java.util.concurrent.locks.ReentrantLock.lock";
    Waits.Lock awaited = new Waits.Lock(Waits.Kind.SYNCHRONIZER, 7, "app.Lock");
    Waits waits =
        new Waits(awaited, new Waits.Owner(0, 99, "import-3", true), List.of(), false, "", "", "");
    scene
        .waits("http", 4, 10_000, TIMED_WAITING, lock, "app.Cache.get", REQUEST)
        .dumped("http-1", waits.toProperties(), TIMED_WAITING, lock, "app.Cache.get", REQUEST);
    assertThat(scene.cause(Kind.LOCK_CONTENTION).evidence())
        .containsExactly("\"import-3\" has ended without unlocking it.");
  }

  @Test
  void aQueuesOwnLockIsContendedLikeAnyOther() {
    contend("read", TAKE, TASK);
    assertThat(scene.cause(Kind.LOCK_CONTENTION).summary()).startsWith("Threads queue");
  }

  @Test
  void aLockThatNobodyGetsAndNobodyHoldsWasNotReleased() {
    scene.waits(
        "http",
        4,
        10_000,
        TIMED_WAITING,
        "java.util.concurrent.locks.ReentrantLock.lock",
        "app.Cache.get",
        REQUEST);
    assertThat(scene.cause(Kind.LOCK_CONTENTION).summary()).contains("not released");
  }

  @Test
  void requestsThatWaitOftenAndBrieflyGetANote() {
    scene.waits(
        "http",
        9,
        100,
        TIMED_WAITING,
        "java.lang.Object.wait",
        "db.Row.lock",
        "app.Stock.bump",
        REQUEST);
    assertThat(scene.troubles()).isEmpty();
    assertThat(scene.assess().findings().get(0).where()).containsExactly("app.Stock.bump");
  }

  @Test
  void anEventLoopMayWriteButNotWait() {
    String loop = "io.netty.channel.nio.NioEventLoop.run";
    scene.waits(
        "io", 2, 50, RUNNABLE, "sun.nio.ch.SocketChannelImpl.write", "app.Reply.send", loop);
    assertThat(scene.troubles()).isEmpty();
    scene.waits("nio", 2, 50, RUNNABLE, READ, "app.Users.find", loop);
    assertThat(scene.cause(Kind.BLOCKED_EVENT_LOOP).where()).containsExactly("app.Users.find");
  }

  @Test
  void consumersOfARemoteQueueAreNotStuck() {
    String result = "java.util.concurrent.CompletableFuture.get";
    scene.waits(
        "take", 3, 10_000, TIMED_WAITING, result, "grid.QueueProxy.take", "app.In.next", TASK);
    assertThat(scene.troubles()).isEmpty();
    scene
        .waits("ask", 3, 10_000, TIMED_WAITING, result, "grid.MapProxy.get", "app.In.look", TASK)
        .cause(Kind.STUCK_THREADS);
  }

  @Test
  void aHoldersWaitIsNotItsWaitForThePool() {
    exhaust(0)
        .waits("slow", 1, 50, TIMED_WAITING, SLEEP, "app.Orders.place", REQUEST)
        .dumped(
            "slow-1", Map.of(Pool.heldKey(0), "true"), TIMED_WAITING, SLEEP, "app.Orders.place");
    assertThat(scene.cause(Kind.POOL_EXHAUSTED).evidence().get(0)).contains("up to 50 ms");
  }

  @Test
  void aHolderThatComputesIsStillALocksFault() {
    contend("read", "app.Cache.reload");
    scene.runs("loader-1", 1, "app.Cache.reload", REQUEST);
    assertThat(scene.troubles()).containsExactly(Kind.LOCK_CONTENTION, Kind.HOT_CODE);
  }

  @Test
  void aLockWhoseHolderWaitsForAPoolIsASymptom() {
    contend("read", BORROW, "app.Cache.reload");
    scene.waits("loader", 2, 500, TIMED_WAITING, BORROW, "app.Cache.reload", TASK);
    assertThat(scene.troubles()).containsExactly(Kind.POOL_EXHAUSTED, Kind.LOCK_CONTENTION);
  }

  @Test
  void aPoolWhoseHoldersQueueForALockIsASymptom() {
    contend("read", SLEEP, "app.Cache.reload");
    exhaust(0).dumped("read-2", Map.of(Pool.heldKey(0), "true"), BLOCKED, "app.Cache.get", TASK);
    assertThat(scene.troubles()).containsExactly(Kind.LOCK_CONTENTION, Kind.POOL_EXHAUSTED);
  }

  @Test
  void tellsWhoHoldsAPoolsMembersAndHowManyHaveLeaked() {
    exhaust(9)
        .waits("slow", 1, 5000, RUNNABLE, "poll", READ, "app.Orders.reserve", REQUEST)
        .dumped(
            "slow-1",
            with(Pool.heldKey(0), socket(50000, "10.0.0.7:5432")),
            RUNNABLE,
            READ,
            "app.Orders.reserve",
            REQUEST);
    Finding finding = scene.cause(Kind.POOL_EXHAUSTED);
    assertThat(finding.summary())
        .startsWith("Requests wait for the HikariCP pool \"orders\": 8 threads");
    assertThat(finding.evidence())
        .containsExactly(
            "1 is held in Orders.reserve (Code.java:7), which calls NioSocketImpl.read and has"
                + " waited up to 5 s for 10.0.0.7:5432.",
            "9 are held by no thread, so they have probably leaked.");
    assertThat(finding.next()).isEqualTo("stackweave dump 42 --values -t 'http-*'");
  }

  @Test
  void idleConsumersAreNoTrouble() {
    scene
        .waits(
            "queue",
            8,
            10_000,
            WAITING,
            "java.util.concurrent.LinkedBlockingQueue.take",
            "app.Feed.next",
            "app.Feed.run",
            TASK)
        .waits(
            "signal", 8, 10_000, WAITING, "java.util.concurrent.Semaphore.acquire", "app.Jobs.run")
        .waits(
            "monitor",
            8,
            10_000,
            WAITING,
            "java.lang.Object.wait",
            "app.Box.take",
            "app.Box.run",
            TASK)
        .waits("timer", 8, 1000, TIMED_WAITING, SLEEP, "app.Poll.rest", "app.Poll.run", TASK)
        .waits("client", 8, 10_000, RUNNABLE, "poll", READ, "app.Chat.next", "app.Chat.run", TASK)
        .dumped(
            "accept",
            Waits.inKernel("sleeping", "accept", "fd 3 tcp 0.0.0.0:7000 listening").toProperties(),
            RUNNABLE,
            "java.net.ServerSocket.accept")
        .dumped("client-1", socket(7000, "10.0.0.9:40000"), RUNNABLE, READ, "app.Chat.next");
    assertThat(scene.assess().findings()).isEmpty();
  }

  @Test
  void tellsSlowCallsFromStuckOnes() {
    scene.waits("http", 4, 800, RUNNABLE, "poll", READ, "app.Tax.quote", REQUEST);
    assertThat(scene.cause(Kind.SLOW_DOWNSTREAM).summary()).contains("about 800 ms", "Tax.quote");
    Scene stuck =
        new Scene().waits("http", 4, 10_000, RUNNABLE, "poll", READ, "app.Tax.quote", REQUEST);
    assertThat(stuck.troubles()).containsExactly(Kind.STUCK_THREADS);
    Scene quick =
        new Scene().waits("http", 4, 50, RUNNABLE, "poll", READ, "app.Tax.quote", REQUEST);
    assertThat(quick.assess().findings())
        .extracting(Finding::severity)
        .containsExactly(Severity.NOTE);
  }

  @Test
  void aQueueIsTheCauseUnlessItsWorkersAreHeldUp() {
    queue("mail", "app.Mail.send")
        .waits("mail", 2, 50, TIMED_WAITING, SLEEP, "app.Mail.send", TASK);
    assertThat(scene.cause(Kind.QUEUE_BACKLOG).where()).startsWith("app.Mail.send");
    queue("http", "[unknown]")
        .waits("http", 2, 900, RUNNABLE, "poll", READ, "app.Tax.quote", REQUEST);
    assertThat(scene.troubles()).containsSubsequence(Kind.SLOW_DOWNSTREAM, Kind.QUEUE_BACKLOG);
  }

  @Test
  void aBatchsQueueIsOnlyANote() {
    queue("batch", "app.Batch.sum").waits("batch", 2, 10, RUNNABLE, "app.Batch.sum", TASK);
    assertThat(scene.troubles()).isEmpty();
  }

  @Test
  void blamesThePinnedThreadThatHoldsTheMonitor() {
    Map<String, String> pinned =
        new Virtual("carrier", "synchronized").toLocation("", 1, 1).properties();
    scene
        .dumped("v-1", pinned, BLOCKED, "app.Gate.enter")
        .dumped("v-2", pinned, TIMED_WAITING, SLEEP, "app.Gate.hold");
    assertThat(scene.cause(Kind.PINNED_THREADS).where()).startsWith("app.Gate.hold");
  }

  private void contend(String pool, String... holder) {
    scene
        .waits(pool, 4, 200, BLOCKED, "app.Cache.get", TASK)
        .dumped(pool + "-1", waitsFor("loader-1", false), BLOCKED, "app.Cache.get", TASK)
        .dumped("loader-1", Map.of(), TIMED_WAITING, holder);
  }

  private Scene exhaust(int leaked) {
    Pool.Stock stock = new Pool.Stock("HikariCP", "orders", 10, 10, leaked);
    scene.capture(Event.SNAPSHOT).properties.putAll(stock.toProperties(0));
    return scene
        .waits("http", 8, 1000, TIMED_WAITING, BORROW, "app.Orders.place", REQUEST)
        .dumped(
            "http-1",
            Map.of(Pool.awaitedKey(0), "true"),
            TIMED_WAITING,
            BORROW,
            "app.Orders.place",
            REQUEST);
  }

  private Scene queue(String pool, String task) {
    List<Long> workers =
        List.of(scene.thread(pool + "-1").javaId(), scene.thread(pool + "-2").javaId());
    Queue queue = new Queue(pool + "-*", "ThreadPoolExecutor", workers);
    scene
        .capture(Event.WALL)
        .add(
            queue.toLocation(),
            0,
            50_000,
            WAITING,
            List.of(Frame.stub(task), Queue.frameOf(queue.pool())));
    return scene;
  }

  private Map<String, String> waitsFor(String holder, boolean deadlocked) {
    Waits.Lock lock = new Waits.Lock(Waits.Kind.MONITOR, holder.hashCode() & 0xffff, "app.Thing");
    return new Waits(lock, Waits.Owner.of(scene.thread(holder)), List.of(), deadlocked, "", "", "")
        .toProperties();
  }

  private static Map<String, String> socket(int port, String peer) {
    return Waits.inKernel("sleeping", "read", "fd 9 tcp 10.0.0.1:" + port + " -> " + peer)
        .toProperties();
  }

  private static Map<String, String> with(String flag, Map<String, String> properties) {
    Map<String, String> all = new HashMap<>(properties);
    all.put(flag, "true");
    return all;
  }
}
