package io.stackweave.internal.values.text;

import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.values.frames.Fields;
import io.stackweave.internal.values.text.Shown.Text;
import io.stackweave.internal.values.text.Shown.Word;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The classes whose objects are shown by what they stand for, and not by their fields. An entry
 * serves subclasses too. If it fails, as in another version, the fields are shown.
 */
final class KnownTypes {
  private static final String CONCURRENT = "java.util.concurrent.";
  private static final int MAX_WRAPPERS = 4;
  private static final int MAX_PATH = 4096;
  private static final Map<String, Reader> READERS = new HashMap<>();

  /** Gives what goes between the brackets after the type. It may throw {@link Unreadable}. */
  private interface Reader {
    Shown read(Fields fields, long object, int wrappers);
  }

  static {
    text("java.io.File", "path");
    text("java.net.URI", "string");
    text("java.lang.Thread", "name");
    text("java.lang.Class", "name");
    text("java.lang.Throwable", "detailMessage");
    READERS.put("java.net.URL", (fields, url, unused) -> url(fields, url));
    READERS.put("sun.nio.fs.UnixPath", (fields, path, unused) -> path(fields, path));
    READERS.put("java.net.InetAddress", (fields, host, unused) -> new Text(host(fields, host)));
    READERS.put("java.net.InetSocketAddress", (fields, at, unused) -> socket(fields, at));

    text("org.h2.jdbc.JdbcPreparedStatement", "command.sql");
    text("org.postgresql.jdbc.PgPreparedStatement", "preparedQuery.query.nativeQuery.nativeSql");
    text("com.mysql.cj.jdbc.ClientPreparedStatement", "query.originalSql");
    text("org.mariadb.jdbc.BasePreparedStatement", "sql");
    text("com.microsoft.sqlserver.jdbc.SQLServerPreparedStatement", "userSQL");
    wrapper("com.zaxxer.hikari.pool.ProxyStatement", "delegate");

    size("java.util.ArrayList", "size");
    size("java.util.LinkedList", "size");
    size("java.util.PriorityQueue", "size");
    size("java.util.HashMap", "size");
    size("java.util.TreeMap", "size");
    size("java.util.EnumMap", "size");
    size("java.util.IdentityHashMap", "size");
    size("java.util.ImmutableCollections$MapN", "size");
    size("java.util.ImmutableCollections$SetN", "size");
    size("java.util.Vector", "elementCount");
    size("java.util.Hashtable", "count");
    size(CONCURRENT + "ArrayBlockingQueue", "count");
    size(CONCURRENT + "LinkedBlockingDeque", "count");
    size(CONCURRENT + "LinkedBlockingQueue", "count.value");
    size(CONCURRENT + "PriorityBlockingQueue", "size");
    size(CONCURRENT + "ScheduledThreadPoolExecutor$DelayedWorkQueue", "size");
    length("java.util.Arrays$ArrayList", "a");
    length("java.util.ImmutableCollections$ListN", "elements");
    length(CONCURRENT + "CopyOnWriteArrayList", "array");
    wrapper("java.util.HashSet", "map");
    wrapper("java.util.TreeSet", "m");
    wrapper("java.util.Collections$UnmodifiableCollection", "c");
    wrapper("java.util.Collections$UnmodifiableMap", "m");
    wrapper("java.util.Collections$SynchronizedCollection", "c");
    wrapper("java.util.Collections$SynchronizedMap", "m");
    wrapper(CONCURRENT + "ConcurrentHashMap$KeySetView", "map");
    READERS.put("java.util.Properties", (fields, map, depth) -> properties(fields, map, depth));
    READERS.put("java.util.ArrayDeque", (fields, deque, unused) -> dequeSize(fields, deque));
    READERS.put(CONCURRENT + "ConcurrentHashMap", (fields, map, unused) -> mapSize(fields, map));
  }

  private KnownTypes() {}

  /** Null if its class has no entry, or that fails. */
  static @Nullable Shown contentOf(Fields fields, long object) {
    try {
      return read(fields, object, 0);
    } catch (Unreadable anotherVersion) {
      return null;
    }
  }

  /** Throws {@link Unreadable} unless it is a string, or an array of characters. */
  static Text string(Fields fields, long string) {
    if (!fields.objects().isA(string, "java.lang.String")) {
      return new Text(fields.heap().text(string));
    }
    int units = fields.heap().length(fields.object(string, "value"));
    int shift = fields.objects().has(string, "coder") ? (int) fields.number(string, "coder") : 0;
    return new Text(fields.heap().text(string), units >> shift);
  }

  private static @Nullable Shown read(Fields fields, long object, int wrappers) {
    for (String className : fields.objects().shape(object).classNames()) {
      Reader reader = READERS.get(className);
      if (reader != null) {
        return reader.read(fields, object, wrappers);
      }
    }
    return null;
  }

  private static void text(String className, String path) {
    READERS.put(className, (fields, object, unused) -> string(fields, fields.object(object, path)));
  }

  private static void size(String className, String path) {
    READERS.put(className, (fields, object, unused) -> sizeOf(fields.number(object, path)));
  }

  private static void length(String className, String path) {
    READERS.put(
        className,
        (fields, object, unused) -> sizeOf(fields.heap().length(fields.object(object, path))));
  }

  private static void wrapper(String className, String path) {
    READERS.put(className, (fields, object, depth) -> inner(fields, object, path, depth));
  }

  private static Shown inner(Fields fields, long wrapper, String path, int depth) {
    Shown content =
        read(fields, fields.object(wrapper, path), Unreadable.within(depth + 1L, 0, MAX_WRAPPERS));
    if (content == null) {
      throw new Unreadable();
    }
    return content;
  }

  private static Shown sizeOf(long size) {
    return new Word("size " + size);
  }

  /** Newer ones leave their superclass's table empty. */
  private static Shown properties(Fields fields, long map, int depth) {
    return fields.objects().has(map, "map")
        ? inner(fields, map, "map", depth)
        : sizeOf(fields.number(map, "count"));
  }

  private static Shown dequeSize(Fields fields, long deque) {
    int room = Math.max(1, fields.heap().length(fields.object(deque, "elements")));
    return sizeOf(Math.floorMod(fields.number(deque, "tail") - fields.number(deque, "head"), room));
  }

  private static Shown mapSize(Fields fields, long map) {
    long size = fields.number(map, "baseCount");
    long cells = fields.object(map, "counterCells");
    int count = cells == 0 ? 0 : Unreadable.within(fields.heap().length(cells), 0, 1 << 12);
    for (int i = 0; i < count; i++) {
      long cell = fields.heap().element(cells, i);
      size += cell == 0 ? 0 : fields.number(cell, "value");
    }
    return sizeOf(Math.max(0, size));
  }

  private static Shown url(Fields fields, long url) {
    String authority = fields.word(url, "authority");
    return new Text(
        fields.word(url, "protocol")
            + (authority.isEmpty() ? ":" : "://" + authority)
            + fields.word(url, "file"));
  }

  private static Shown path(Fields fields, long path) {
    return new Text(new String(bytes(fields, fields.object(path, "path")), StandardCharsets.UTF_8));
  }

  private static Shown socket(Fields fields, long socket) {
    long address = fields.object(socket, "holder.addr");
    String host = address == 0 ? fields.word(socket, "holder.hostname") : host(fields, address);
    return new Text(host + ":" + fields.number(socket, "holder.port"));
  }

  /** Its name, if it has one, and its number. */
  private static String host(Fields fields, long address) {
    String name = fields.word(address, "holder.hostName");
    StringJoiner number;
    if (fields.objects().isA(address, "java.net.Inet6Address")) {
      number = new StringJoiner(":", "[", "]");
      byte[] bytes = bytes(fields, fields.object(address, "holder6.ipaddress"));
      for (int i = 0; i + 1 < bytes.length; i += 2) {
        number.add(Integer.toHexString((bytes[i] & 0xff) << 8 | (bytes[i + 1] & 0xff)));
      }
    } else {
      number = new StringJoiner(".");
      long bits = fields.number(address, "holder.address");
      for (int shift = 24; shift >= 0; shift -= Byte.SIZE) {
        number.add(Long.toString(bits >> shift & 0xff));
      }
    }
    return (name.isEmpty() ? "" : name + "/") + number;
  }

  private static byte[] bytes(Fields fields, long array) {
    int length = Unreadable.within(fields.heap().length(array), 0, MAX_PATH);
    return fields.memory().bytes(fields.heap().firstElement(array), length);
  }
}
