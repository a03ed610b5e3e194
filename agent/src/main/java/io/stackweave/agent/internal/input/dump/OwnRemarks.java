package io.stackweave.agent.internal.input.dump;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.definitions.Values;
import io.stackweave.internal.definitions.properties.Troubles;
import io.stackweave.internal.definitions.properties.Waits.Kind;
import io.stackweave.internal.definitions.properties.Waits.Lock;
import io.stackweave.internal.definitions.properties.Waits.Owner;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the lines that begin with {@code #}, which Stackweave's text adds to jstack's. */
final class OwnRemarks {
  private static final Pattern SNAPSHOT =
      Pattern.compile(
          "Stackweave snapshot(?: (\\d{1,18}))?(?: of process (\\d{1,18}))?(?: on (.*))?: \\d+"
              + " thread.*");

  private static final String OF_CLASS = "initialization of class ";

  private record Remark(Pattern form, BiConsumer<Matcher, SavedThread> meaning) {
    Remark(String form, BiConsumer<Matcher, SavedThread> meaning) {
      this(Pattern.compile(form), meaning);
    }
  }

  private static final List<Remark> REMARKS =
      List.of(
          new Remark(
              "waits( \\(deadlock\\))?: (.*?), (?:owner unknown|held by (?:#(\\d{1,18})|\"(.*)\"))"
                  + "(, which has ended)?",
              OwnRemarks::waits),
          new Remark(
              "holds: (.*?), wanted by .*",
              (parts, thread) -> Locks.addLocked(lock(parts.group(1)), thread)),
          new Remark("  (.+?) = (.*)", OwnRemarks::variable),
          new Remark(
              "pool: waits for (.*)", (parts, thread) -> thread.awaitedPool = parts.group(1)),
          new Remark(
              "pool: has borrowed from (.*)",
              (parts, thread) -> thread.heldPools.add(parts.group(1))),
          new Remark("kernel: (.*?)(?: in (\\w+))?(?:, (.*))?", OwnRemarks::kernel),
          new Remark(
              "crashed: (.*)",
              (parts, thread) -> thread.properties.put(Troubles.CRASHED, parts.group(1))),
          new Remark(
              "not stopped: .*",
              (parts, thread) -> thread.properties.put(Troubles.NOT_STOPPED, "true")),
          new Remark(
              "runs on: the carrier \"(.*)\"", (parts, thread) -> thread.carrier = parts.group(1)),
          new Remark("pinned: to the carrier \"(.*?)\", because (.*)", OwnRemarks::pinned),
          new Remark(
              "carries: virtual thread #(\\d{1,18}).*",
              (parts, thread) -> thread.carriedId = Long.parseLong(parts.group(1))),
          new Remark(
              "dumps: (.*)",
              (parts, thread) -> thread.properties.put(Troubles.UNMOVED, parts.group(1))),
          new Remark("span: trace (\\p{XDigit}{32}), span (\\p{XDigit}{16})", OwnRemarks::span),
          new Remark("inlined: the (?:(\\d{1,9}) )?frames? above", OwnRemarks::inlined));

  /** Vital signs and queues are rounded or cut in the text, so they are kept as words. */
  private static final Pattern ROUNDED = Pattern.compile("vitals: |[\\d,]+ tasks? queued in ");

  private OwnRemarks() {}

  /** One that comes before the threads. The findings among them are worked out again. */
  static void ofDump(String remark, SavedDump dump) {
    Matcher snapshot = SNAPSHOT.matcher(remark);
    if (snapshot.matches()) {
      dump.ours = true;
      dump.id = snapshot.group(1) == null ? 0 : Long.parseLong(snapshot.group(1));
      dump.pid = snapshot.group(2) == null ? 0 : Long.parseLong(snapshot.group(2));
      dump.host = orEmpty(snapshot.group(3));
    } else if (dump.ours && remark.startsWith("reason: ")) {
      dump.reason = remark.substring("reason: ".length());
    } else if (dump.ours && remark.startsWith("descriptors: ")) {
      dump.descriptors.add(remark.substring("descriptors: ".length()));
    } else if (dump.ours && remark.startsWith("note: ")) {
      dump.notes.add(remark.substring("note: ".length()));
    } else if (dump.ours && ROUNDED.matcher(remark).lookingAt()) {
      dump.notes.add(remark);
    } else if (dump.ours) {
      dump.pools.read(remark);
    }
  }

  static void ofThread(String remark, SavedThread thread) {
    for (Remark known : REMARKS) {
      Matcher parts = known.form().matcher(remark);
      if (parts.matches()) {
        known.meaning().accept(parts, thread);
        return;
      }
    }
    if (thread.properties.containsKey(Troubles.CRASHED) && thread.frames.isEmpty()) {
      thread.properties.merge(Troubles.CRASH_DETAILS, remark, (a, b) -> a + "\n" + b);
    }
  }

  private static void waits(Matcher parts, SavedThread thread) {
    thread.saidToBeDeadlocked = parts.group(1) != null;
    thread.awaited = lock(parts.group(2));
    if (parts.group(3) != null || parts.group(4) != null) {
      long javaId = parts.group(3) == null ? 0 : Long.parseLong(parts.group(3));
      thread.namedOwner = new Owner(0, javaId, orEmpty(parts.group(4)), parts.group(5) != null);
    }
  }

  /** The reverse of {@link Lock#describe}. */
  private static @Nullable Lock lock(String text) {
    String[] words = text.split(" ", 2);
    String rest = words[words.length - 1];
    if (text.matches("pthread mutex 0x\\p{XDigit}{1,16}")) {
      long address = HexFormat.fromHexDigitsToLong(text.substring(text.indexOf("0x") + 2));
      return new Lock(Kind.PTHREAD_MUTEX, address, "");
    }
    if (text.startsWith(OF_CLASS)) {
      return Locks.ofClass(text.substring(OF_CLASS.length()));
    }
    Kind kind = words[0].equals("monitor") ? Kind.MONITOR : Kind.SYNCHRONIZER;
    Lock one = Locks.of(kind, rest);
    return one == null ? new Lock(kind, 0, rest) : one;
  }

  private static void variable(Matcher parts, SavedThread thread) {
    for (String name : parts.group(1).split(", ", -1)) {
      thread
          .variables
          .computeIfAbsent(thread.frames.size() - 1, first -> new ArrayList<>())
          .add(new Values.Variable(name, parts.group(2)));
    }
  }

  private static void kernel(Matcher parts, SavedThread thread) {
    thread.kernelState = parts.group(1);
    thread.systemCall = orEmpty(parts.group(2));
    thread.target = orEmpty(parts.group(3));
  }

  private static void pinned(Matcher parts, SavedThread thread) {
    thread.carrier = parts.group(1);
    thread.pinnedBy = parts.group(2);
  }

  private static void span(Matcher parts, SavedThread thread) {
    thread.span =
        new SpanLink(
            HexFormat.fromHexDigitsToLong(parts.group(1), 0, 16),
            HexFormat.fromHexDigitsToLong(parts.group(1), 16, 32),
            HexFormat.fromHexDigitsToLong(parts.group(2)));
  }

  private static void inlined(Matcher parts, SavedThread thread) {
    int count = parts.group(1) == null ? 1 : Integer.parseInt(parts.group(1));
    List<Frame> frames = thread.frames;
    frames
        .subList(Math.max(0, frames.size() - count), frames.size())
        .replaceAll(was -> new Frame(was.region(), was.source(), was.kind(), true, -1, 0, 0));
  }

  private static String orEmpty(@Nullable String text) {
    return text == null ? "" : text;
  }
}
