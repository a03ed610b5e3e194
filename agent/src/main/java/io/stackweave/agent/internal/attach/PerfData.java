package io.stackweave.agent.internal.attach;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.stackweave.agent.internal.control.LinuxProcess;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** The texts among the counters that a JVM publishes in its {@code /tmp}, unless told not to. */
public final class PerfData {
  public static final String COMMAND = "sun.rt.javaCommand";
  public static final String VERSION = "java.property.java.version";

  /** Its first digit is 1 if the JVM can be attached to. */
  static final String CAPABILITIES = "sun.rt.jvmCapabilities";

  private static final int LARGEST_FILE = 2 << 20;
  private static final int FIRST_ENTRY_AT = 24, COUNT_AT = 28;
  private static final int NAME_AT = 4, TYPE_AT = 12, DATA_AT = 16;

  private PerfData() {}

  /** By name; empty if there is no such file, or it is damaged. */
  public static Map<String, String> texts(LinuxProcess process) {
    try (DirectoryStream<Path> users =
        Files.newDirectoryStream(process.resolve("/tmp"), "hsperfdata_*")) {
      for (Path user : users) {
        Path file = user.resolve(process.ownPid());
        if (Files.isRegularFile(file, NOFOLLOW_LINKS)
            && mayBeOf(process, "/" + user.getFileName() + "/" + file.getFileName())
            && Files.getAttribute(file, "unix:uid", NOFOLLOW_LINKS).equals(process.uid())) {
          try (InputStream in = Files.newInputStream(file, NOFOLLOW_LINKS)) {
            return parse(
                ByteBuffer.wrap(in.readNBytes(LARGEST_FILE)).order(ByteOrder.nativeOrder()));
          }
        }
      }
    } catch (IOException | IndexOutOfBoundsException absentOrDamaged) {
      // Its command line tells most of it too.
    }
    return Map.of();
  }

  /** A killed JVM leaves its file, and containers that share a /tmp have the same ids. */
  private static boolean mayBeOf(LinuxProcess process, String file) {
    String maps = process.optional("maps");
    return maps.isEmpty()
        ? process.hasThread("VM Thread") || process.hasThread("java")
        : maps.contains(file + "\n");
  }

  private static Map<String, String> parse(ByteBuffer file) {
    Map<String, String> texts = new HashMap<>();
    int entry = file.getInt(FIRST_ENTRY_AT);
    for (int left = file.getInt(COUNT_AT); left > 0 && file.getInt(entry) > 0; left--) {
      if (file.get(entry + TYPE_AT) == 'B') {
        texts.put(
            text(file, entry + file.getInt(entry + NAME_AT)),
            text(file, entry + file.getInt(entry + DATA_AT)));
      }
      entry += file.getInt(entry);
    }
    return texts;
  }

  private static String text(ByteBuffer file, int start) {
    int end = start;
    while (file.get(end) != 0) {
      end++;
    }
    return UTF_8.decode(file.slice(start, end - start)).toString();
  }
}
