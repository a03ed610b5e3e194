package io.stackweave.internal.threads;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;

/** A process's threads under the ids that we see, which differ from its own in a container. */
public final class VisibleThreads {
  private static final long REFRESH_NANOS = 10_000_000;

  private final int pid;
  private final boolean sameIds;
  private final Map<Integer, Integer> byOwnId = new HashMap<>();
  private Map<String, Integer> ownIds = new HashMap<>();
  private long refreshedAt = System.nanoTime() - REFRESH_NANOS;

  public VisibleThreads(int pid, boolean sameIds) {
    this.pid = pid;
    this.sameIds = sameIds;
  }

  public int pid() {
    return pid;
  }

  /** Our id for the thread that its process knows by this one; 0 if none is known. */
  public int idOf(int ownId) {
    if (sameIds) {
      return ownId;
    }
    if (!byOwnId.containsKey(ownId) && System.nanoTime() - refreshedAt >= REFRESH_NANOS) {
      refresh();
    }
    return byOwnId.getOrDefault(ownId, 0);
  }

  /** One of a thread's files, read with our rights. */
  public String read(int ownId, String file) throws IOException {
    return read(idOf(ownId) + "/" + file);
  }

  private String read(String name) throws IOException {
    try (InputStream in = new FileInputStream("/proc/" + pid + "/task/" + name)) {
      return new String(in.readAllBytes(), ISO_8859_1);
    }
  }

  private void refresh() {
    String[] listed = new File("/proc/" + pid + "/task").list();
    Map<String, Integer> now = new HashMap<>();
    byOwnId.clear();
    for (String id : listed == null ? new String[0] : listed) {
      Integer known = ownIds.get(id);
      int own = known != null ? known : ownIdOf(id);
      now.put(id, own);
      byOwnId.put(own, Integer.parseInt(id));
    }
    ownIds = now;
    refreshedAt = System.nanoTime();
  }

  private int ownIdOf(String id) {
    try {
      return read(id + "/status")
          .lines()
          .filter(line -> line.startsWith("NSpid:"))
          .mapToInt(line -> Integer.parseInt(line.substring(line.lastIndexOf('\t') + 1)))
          .findFirst()
          .orElse(0);
    } catch (IOException ended) {
      return 0;
    }
  }
}
