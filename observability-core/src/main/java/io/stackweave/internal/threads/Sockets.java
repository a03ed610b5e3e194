package io.stackweave.internal.threads;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.StringTokenizer;
import java.util.function.BiConsumer;

/** Finds sockets by inode in the kernel's tables, reading no more tables than it must. */
final class Sockets {
  /** Bounds a snapshot's cost on a host with very many connections. */
  private static final int MAX_ROWS = 20_000, MAX_SCANNED_ROWS = 100_000;

  private static final String LISTENING = "0A", CLOSE_WAIT = "08";

  private final Queue<String> unread =
      new ArrayDeque<>(List.of("tcp6", "tcp", "unix", "udp6", "udp"));
  private final Map<String, Row> rows = new HashMap<>();

  private final TaskFiles files;

  private record Row(String table, String line) {}

  /** A TCP socket. The remote end of one that listens is all zeros. */
  record Tcp(int localPort, String remote, boolean listens, boolean closeWait) {
    String remoteHost() {
      return remote.substring(0, remote.lastIndexOf(':'));
    }
  }

  Sockets(TaskFiles files) {
    this.files = files;
  }

  Optional<String> describe(String inode) {
    while (!rows.containsKey(inode) && !unread.isEmpty()) {
      String table = unread.remove();
      read(table, MAX_ROWS, (found, line) -> rows.put(found, new Row(table, line)));
    }
    return Optional.ofNullable(rows.get(inode)).map(Sockets::describe);
  }

  /** Those of the inodes that the tables of TCP have. No other row is kept. */
  List<Tcp> tcpOf(Set<String> inodes) {
    List<Tcp> found = new ArrayList<>();
    for (String table : List.of("tcp6", "tcp")) {
      if (found.size() < inodes.size()) {
        read(
            table,
            MAX_SCANNED_ROWS,
            (inode, line) -> {
              if (inodes.contains(inode)) {
                found.add(tcp(line));
              }
            });
      }
    }
    return found;
  }

  private static Tcp tcp(String line) {
    String local = column(line, 1);
    String state = column(line, 3);
    return new Tcp(
        HexFormat.fromHexDigits(local, local.indexOf(':') + 1, local.length()),
        endpoint(column(line, 2)),
        state.equals(LISTENING),
        state.equals(CLOSE_WAIT));
  }

  private static String describe(Row row) {
    if (row.table().equals("unix")) {
      String[] columns = row.line().split(" +", 8);
      return "unix " + (columns.length == 8 ? columns[7] : "socket:[" + columns[6] + "]");
    }
    String local = row.table().substring(0, 3) + " " + endpoint(column(row.line(), 1));
    String remote = column(row.line(), 2);
    if (column(row.line(), 3).equals(LISTENING)) {
      return local + " listening";
    }
    return remote.endsWith(":0000") ? local : local + " -> " + endpoint(remote);
  }

  private void read(String table, int most, BiConsumer<String, String> byInode) {
    int inodeColumn = table.equals("unix") ? 6 : 9;
    try (BufferedReader in =
        new BufferedReader(
            new InputStreamReader(files.folder.open("net/" + table), StandardCharsets.UTF_8))) {
      in.lines()
          .skip(1)
          .limit(most)
          .forEach(line -> byInode.accept(column(line, inodeColumn), line));
    } catch (IOException | UncheckedIOException noSuchProtocol) {
      // Its sockets are shown by inode.
    }
  }

  private static String column(String line, int index) {
    StringTokenizer columns = new StringTokenizer(line);
    for (int i = 0; i < index && columns.hasMoreTokens(); i++) {
      columns.nextToken();
    }
    return columns.hasMoreTokens() ? columns.nextToken() : "";
  }

  /** The kernel prints an address as 32-bit words in the processor's byte order. */
  private static String endpoint(String text) {
    int colon = text.indexOf(':');
    ByteBuffer bytes = ByteBuffer.allocate(colon / 2).order(ByteOrder.nativeOrder());
    for (int at = 0; at < colon; at += 8) {
      bytes.putInt(HexFormat.fromHexDigits(text, at, at + 8));
    }
    try {
      String host = InetAddress.getByAddress(bytes.array()).getHostAddress();
      int port = HexFormat.fromHexDigits(text, colon + 1, text.length());
      return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    } catch (UnknownHostException neitherFourNorSixteenBytes) {
      return text;
    }
  }
}
