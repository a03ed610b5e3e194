import com.zaxxer.hikari.HikariDataSource;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import javax.sql.DataSource;
import org.apache.commons.pool2.BasePooledObjectFactory;
import org.apache.commons.pool2.PooledObject;
import org.apache.commons.pool2.impl.DefaultPooledObject;
import org.apache.commons.pool2.impl.GenericObjectPool;

/**
 * Exhausts a pool of six of each kind: two threads hold a member in a variable and one in a
 * transaction, two members are lost in a list and one altogether, and four threads wait. Two
 * threads have a semaphore's permits, and three wait for one.
 */
public class Borrowers {
  static final ThreadLocal<Map<String, Object>> TRANSACTION = new ThreadLocal<>();
  static final List<Thread> threads = new ArrayList<>();
  static volatile Object sink;

  final String name;
  final Callable<Object> pool;
  final List<Object> forgotten = new ArrayList<>();
  final CountDownLatch holding = new CountDownLatch(3);

  static class Parser {}

  Borrowers(String name, Callable<Object> pool) {
    this.name = name;
    this.pool = pool;
  }

  public static void main(String[] arguments) throws Exception {
    new Borrowers("hikari", hikari()).exhaust();
    new Borrowers("commons", commons()).exhaust();
    new Borrowers("tomcat", tomcat()).exhaust();
    exhaustPermits();
    for (Thread thread : threads) {
      while (!thread.getState().name().endsWith("WAITING")) {
        Thread.sleep(10);
      }
    }
    System.out.println("ready");
    while (true) {
      for (int block = 0; block < Integer.getInteger("garbage", 0); block++) {
        sink = new byte[1000];
      }
      Thread.sleep(20);
    }
  }

  void exhaust() throws Exception {
    forgotten.add(pool.call());
    forgotten.add(pool.call());
    pool.call();
    start(name + "-holder-1", this::hold);
    start(name + "-holder-2", this::hold);
    start(name + "-holder-3", this::holdInTransaction);
    holding.await();
    for (int number = 1; number <= 4; number++) {
      start(name + "-waiter-" + number, this::hold);
    }
  }

  Object hold() throws Exception {
    Object member = pool.call();
    holding.countDown();
    Thread.sleep(Long.MAX_VALUE);
    return member;
  }

  Object holdInTransaction() throws Exception {
    TRANSACTION.set(new HashMap<>());
    TRANSACTION.get().put(name, pool.call());
    holding.countDown();
    Thread.sleep(Long.MAX_VALUE);
    return null;
  }

  static void exhaustPermits() throws Exception {
    Semaphore permits = new Semaphore(2);
    ExecutorService workers = Executors.newFixedThreadPool(6);
    for (int task = 0; task < 5; task++) {
      workers.submit(() -> usePermit(permits));
    }
    workers.submit(() -> {}).get();
    while (permits.getQueueLength() < 3) {
      Thread.sleep(10);
    }
  }

  static Object usePermit(Semaphore permits) throws InterruptedException {
    permits.acquire();
    Thread.sleep(Long.MAX_VALUE);
    return null;
  }

  static void start(String name, Callable<Object> work) throws Exception {
    ThreadFactory factory = Thread::new;
    if (Boolean.getBoolean("virtual")) {
      Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
      factory =
          (ThreadFactory)
              Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
    }
    Thread thread = factory.newThread(new java.util.concurrent.FutureTask<>(work));
    thread.setName(name);
    threads.add(thread);
    thread.start();
  }

  static Callable<Object> hikari() {
    HikariDataSource pool = new HikariDataSource();
    pool.setPoolName("orders");
    pool.setDataSource(database());
    pool.setMaximumPoolSize(6);
    pool.setConnectionTimeout(0);
    return pool::getConnection;
  }

  static Callable<Object> commons() {
    GenericObjectPool<Parser> pool =
        new GenericObjectPool<>(
            new BasePooledObjectFactory<Parser>() {
              @Override
              public Parser create() {
                return new Parser();
              }

              @Override
              public PooledObject<Parser> wrap(Parser parser) {
                return new DefaultPooledObject<>(parser);
              }
            });
    pool.setMaxTotal(6);
    return pool::borrowObject;
  }

  static Callable<Object> tomcat() {
    org.apache.tomcat.jdbc.pool.DataSource pool = new org.apache.tomcat.jdbc.pool.DataSource();
    pool.setName("reports");
    pool.setDataSource(database());
    pool.setInitialSize(0);
    pool.setMinIdle(0);
    pool.setMaxIdle(6);
    pool.setMaxActive(6);
    pool.setMaxWait(-1);
    return pool::getConnection;
  }

  static DataSource database() {
    return fake(DataSource.class);
  }

  static <T> T fake(Class<T> type) {
    InvocationHandler answers =
        (self, method, arguments) -> {
          Class<?> result = method.getReturnType();
          return result == Connection.class
              ? fake(Connection.class)
              : result == boolean.class
                  ? (Object) method.getName().equals("isValid")
                  : result == int.class ? (Object) 0 : null;
        };
    return type.cast(
        Proxy.newProxyInstance(Borrowers.class.getClassLoader(), new Class<?>[] {type}, answers));
  }
}
