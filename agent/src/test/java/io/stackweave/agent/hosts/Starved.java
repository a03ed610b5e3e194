package io.stackweave.agent.hosts;

import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/**
 * Holds all but a little of one resource. It reads lines such as "7 heap 12", "8 work" and "9
 * mbean", and answers each with its number.
 */
public final class Starved {
  private static final int PIECE = 8 << 10;
  private static final long DIRECT_BYTES = 8 << 20;

  private static final List<Object> HELD = new ArrayList<>(100_000);
  private static volatile Object sink;

  private Starved() {}

  public static void main(String[] arguments) throws Exception {
    Thread worker = new Thread(Starved::workOn, "worker");
    worker.setDaemon(true);
    worker.start();
    ObjectName profiler = new ObjectName("stackweave:type=Profiler");
    while (Boolean.getBoolean("mbean")
        && !ManagementFactory.getPlatformMBeanServer().isRegistered(profiler)) {
      Thread.sleep(20);
    }
    BufferedReader in =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    System.out.println("ready".concat(work()));
    for (String line; (line = in.readLine()) != null; ) {
      String[] words = line.split(" ", -1);
      String answer =
          switch (words[1]) {
            case "work" -> work();
            case "mbean" -> useMBean(ManagementFactory.getPlatformMBeanServer(), profiler);
            default -> leave(words[1], Integer.parseInt(words[2]));
          };
      System.out.println(String.join(" ", "answer", words[0], answer, "."));
    }
  }

  private static void workOn() {
    while (true) {
      for (int i = 0; i < 20_000; i++) {
        sink = i % 5_000 == 0 ? new byte[256] : sink;
      }
      LockSupport.parkNanos(2_000_000);
    }
  }

  private static String work() {
    for (int i = 0; i < 200; i++) {
      sink = new byte[PIECE];
    }
    return "";
  }

  private static String useMBean(MBeanServer server, ObjectName profiler) {
    List<String> outcomes = new ArrayList<>();
    call(server, profiler, outcomes, "threadDump", List.of());
    if (call(
        server,
        profiler,
        outcomes,
        "profile",
        List.of("java.lang.String", "int", "int"),
        "wall",
        1,
        2)) {
      for (String format : List.of("html", "otf2")) {
        call(
            server,
            profiler,
            outcomes,
            "download",
            List.of("long", "java.lang.String"),
            0L,
            format);
      }
    }
    return String.join(" | ", outcomes);
  }

  private static boolean call(
      MBeanServer server,
      ObjectName bean,
      List<String> outcomes,
      String operation,
      List<String> types,
      Object... values) {
    try {
      sink = server.invoke(bean, operation, values, types.toArray(new String[0]));
      return outcomes.add("done");
    } catch (Exception refused) {
      outcomes.add(String.valueOf(refused.getMessage()).replace('\n', ' '));
      return false;
    }
  }

  private static String leave(String resource, int amount) throws IOException {
    for (Object held : HELD) {
      if (held instanceof FileInputStream file) {
        file.close();
      }
    }
    HELD.clear();
    Ballast.drop();
    System.gc();
    switch (resource) {
      case "heap" -> Ballast.leave((long) amount << 20);
      case "metaspace" -> leaveMetaspace((long) amount << 20);
      case "descriptors" -> leaveDescriptors(amount);
      case "direct_memory" -> leaveDirectMemory((long) amount << 10);
      default -> throw new IllegalArgumentException(resource);
    }
    return "";
  }

  private static void leaveMetaspace(long bytes) throws IOException {
    byte[] code;
    try (InputStream in = Starved.class.getResourceAsStream("Starved.class")) {
      code = in.readAllBytes();
    }
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      while (pool.getName().equals("Metaspace")
          && pool.getUsage().getMax() - pool.getUsage().getCommitted() > bytes) {
        HELD.add(new Copy().define(code));
      }
    }
  }

  private static void leaveDescriptors(int count) throws IOException {
    try {
      while (true) {
        HELD.add(new FileInputStream("/dev/null"));
      }
    } catch (IOException noMore) {
      for (int i = 0; i < count; i++) {
        ((FileInputStream) HELD.remove(HELD.size() - 1)).close();
      }
    }
  }

  /** Java throws this error itself, so it does not end the JVM. */
  private static void leaveDirectMemory(long bytes) {
    for (long size = DIRECT_BYTES - bytes; size > 0 && HELD.isEmpty(); size -= 64 << 10) {
      try {
        HELD.add(ByteBuffer.allocateDirect((int) size));
      } catch (OutOfMemoryError someIsInUse) {
        sink = someIsInUse;
      }
    }
  }

  private static final class Copy extends ClassLoader {
    Class<?> define(byte[] code) {
      return defineClass(null, code, 0, code.length);
    }
  }
}
