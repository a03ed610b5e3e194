package io.stackweave.internal.output.text;

import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.properties.Descriptors;
import io.stackweave.internal.definitions.properties.Descriptors.Commonest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a dump says of the process's descriptors, and the way back from a saved text. */
public final class DescriptorLines {
  private static final String NUMBER = "(\\d{1,18})";
  private static final Pattern TOTAL =
      Pattern.compile("\\d+ open(?: of " + NUMBER + " allowed)?: (.*)");
  private static final Pattern KIND = Pattern.compile("(\\w+) " + NUMBER);
  private static final Pattern FILE = Pattern.compile(NUMBER + " of the file (.*)");
  private static final Pattern PEER = Pattern.compile(NUMBER + " connected with (.*)");
  private static final Pattern CLOSE_WAIT =
      Pattern.compile(NUMBER + " in CLOSE_WAIT, " + NUMBER + " of them with (.*)");

  private DescriptorLines() {}

  /** Empty if it has no count of descriptors. A file or a peer that occurs once is not named. */
  public static List<String> of(Header header) {
    return Descriptors.of(header).map(DescriptorLines::of).orElse(List.of());
  }

  private static List<String> of(Descriptors open) {
    StringJoiner kinds = new StringJoiner(", ");
    open.kinds().forEach((kind, count) -> kinds.add(kind + " " + count));
    String limit = open.limit() > 0 ? " of " + open.limit() + " allowed" : "";
    List<String> lines = new ArrayList<>(List.of(open.total() + " open" + limit + ": " + kinds));
    if (open.file().count() > 1) {
      lines.add(open.file().count() + " of the file " + open.file().name());
    }
    if (open.peer().count() > 1) {
      lines.add(open.peer().count() + " connected with " + open.peer().name());
    }
    if (open.closeWait() > 0) {
      Commonest peer = open.closeWaitPeer();
      lines.add(
          open.closeWait() + " in CLOSE_WAIT, " + peer.count() + " of them with " + peer.name());
    }
    return lines.stream().map(Names::oneLine).toList();
  }

  /** The reverse of {@link #of(Header)}. */
  public static Optional<Descriptors> read(List<String> lines) {
    Optional<Matcher> closing = find(CLOSE_WAIT, lines);
    return find(TOTAL, lines)
        .map(
            total ->
                new Descriptors(
                    total.group(1) == null ? 0 : Long.parseLong(total.group(1)),
                    kinds(total.group(2)),
                    commonest(find(FILE, lines), 1),
                    commonest(find(PEER, lines), 1),
                    closing.map(line -> Long.parseLong(line.group(1))).orElse(0L),
                    commonest(closing, 2)));
  }

  private static Map<String, Long> kinds(String text) {
    Map<String, Long> kinds = new HashMap<>();
    KIND.matcher(text)
        .results()
        .forEach(one -> kinds.put(one.group(1), Long.valueOf(one.group(2))));
    return kinds;
  }

  private static Commonest commonest(Optional<Matcher> line, int group) {
    return line.map(one -> new Commonest(one.group(group + 1), Long.parseLong(one.group(group))))
        .orElse(Commonest.NONE);
  }

  private static Optional<Matcher> find(Pattern form, List<String> lines) {
    return lines.stream().map(form::matcher).filter(Matcher::matches).findFirst();
  }
}
