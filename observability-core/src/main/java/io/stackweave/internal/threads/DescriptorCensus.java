package io.stackweave.internal.threads;

import io.stackweave.internal.definitions.Virtual;
import io.stackweave.internal.definitions.properties.Descriptors;
import io.stackweave.internal.definitions.properties.Descriptors.Commonest;
import io.stackweave.internal.target.ProcFolder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.InvalidPathException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Counts a process's descriptors from their links in {@code /proc}. It touches no file of theirs.
 */
public final class DescriptorCensus {
  /** Bounds the time and the heap that it takes. */
  private static final int MAX_LINKS = 20_000;

  private static final String SOCKET = "socket:[";

  /** By how a link begins. The probe's descriptors.c has the same names. */
  private static final Map<String, String> KINDS =
      Map.of(
          "/", "file",
          "socket:", "socket",
          "pipe:", "pipe",
          "anon_inode:[eventpoll]", "epoll",
          "anon_inode:[eventfd]", "eventfd",
          "anon_inode:[timerfd]", "timerfd",
          "anon_inode:inotify", "inotify");

  /** What the probe keeps open during a capture. */
  private static final Pattern PROBES = Pattern.compile("/proc/\\d+/(task/\\d+/.*|mem)");

  private static final Pattern LIMIT = Pattern.compile("Max open files +(\\d{1,18})");

  private final TaskFiles files;
  private final ProcFolder folder;
  private final Map<String, Long> kinds = new HashMap<>();
  private final Map<String, Long> paths = new HashMap<>();
  private final Set<String> sockets = new HashSet<>();

  private DescriptorCensus(TaskFiles files) {
    this.files = files;
    folder = files.folder;
    List<String> numbers = folder.list("fd");
    numbers.stream().limit(MAX_LINKS).forEach(this::count);
    if (numbers.size() > MAX_LINKS) {
      kinds.put("unread", (long) numbers.size() - MAX_LINKS);
    }
  }

  /** Empty if the process has ended, or this user may not list its descriptors. */
  public static Optional<Descriptors> take(TaskFiles files) {
    DescriptorCensus census = new DescriptorCensus(files);
    return census.kinds.isEmpty() ? Optional.empty() : Optional.of(census.describe());
  }

  /** Only their number, which spares the kernel's tables of sockets. */
  public static OptionalLong total(TaskFiles files) {
    return new DescriptorCensus(files)
        .kinds.values().stream().mapToLong(Long::longValue).reduce(Long::sum);
  }

  private void count(String number) {
    String link;
    try {
      link = folder.readLink("fd/" + number);
    } catch (IOException | InvalidPathException closedMeanwhile) {
      return;
    }
    if (PROBES.matcher(link).matches()) {
      return;
    }
    String kind = kindOf(link);
    kinds.merge(kind, 1L, Long::sum);
    if (kind.equals("file")) {
      paths.merge(link, 1L, Long::sum);
    } else if (link.startsWith(SOCKET)) {
      sockets.add(link.substring(SOCKET.length(), link.length() - 1));
    }
  }

  private static String kindOf(String link) {
    for (Map.Entry<String, String> kind : KINDS.entrySet()) {
      if (link.startsWith(kind.getKey())) {
        return kind.getValue();
      }
    }
    return "other";
  }

  private Descriptors describe() {
    List<Sockets.Tcp> connections = new Sockets(files).tcpOf(sockets);
    Set<Integer> served = new HashSet<>();
    connections.stream().filter(Sockets.Tcp::listens).forEach(one -> served.add(one.localPort()));
    Map<String, Long> peers = new HashMap<>();
    Map<String, Long> closing = new HashMap<>();
    for (Sockets.Tcp one : connections) {
      if (!one.listens()) {
        // A client's port differs for each connection.
        String peer =
            served.contains(one.localPort())
                ? one.remoteHost() + " on port " + one.localPort()
                : one.remote();
        peers.merge(peer, 1L, Long::sum);
        if (one.closeWait()) {
          closing.merge(peer, 1L, Long::sum);
        }
      }
    }
    long closeWait = connections.stream().filter(Sockets.Tcp::closeWait).count();
    return new Descriptors(
        limit(), kinds, commonestFile(), Commonest.of(peers), closeWait, Commonest.of(closing));
  }

  /** Leaked temporary files are each open once, and differ by a number. */
  private Commonest commonestFile() {
    Map<String, Long> alike = new HashMap<>();
    paths.forEach(
        (path, count) -> {
          int name = path.lastIndexOf('/');
          String shared = path.substring(0, name) + Virtual.sharedName(path.substring(name));
          alike.merge(shared, count, Long::sum);
        });
    Commonest exact = Commonest.of(paths);
    Commonest starred = Commonest.of(alike);
    return starred.count() > 2 * exact.count() ? starred : exact;
  }

  private long limit() {
    try (InputStream in = folder.open("limits")) {
      Matcher limit = LIMIT.matcher(new String(in.readAllBytes(), StandardCharsets.UTF_8));
      return limit.find() ? Long.parseLong(limit.group(1)) : 0;
    } catch (IOException ended) {
      return 0;
    }
  }
}
