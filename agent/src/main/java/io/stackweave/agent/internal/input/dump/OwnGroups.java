package io.stackweave.agent.internal.input.dump;

import io.stackweave.internal.definitions.Virtual;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the entries of Stackweave's text that stand for several threads with one stack. */
final class OwnGroups {
  private static final Pattern PLATFORM = Pattern.compile("\\d+ threads:(.*)");
  private static final Pattern VIRTUAL = Pattern.compile("(\\d{1,15}) virtual threads?: (.*)");
  private static final Pattern NAME = Pattern.compile("\"(.*?)\"(?=,( |$)| and \\d|$)");
  private static final Pattern OF_SOME = Pattern.compile("(\".*?\")( and \\d+ more)? ([a-z].*)");

  private OwnGroups() {}

  /** Empty if the line begins no group. */
  static List<SavedThread> begin(String line) {
    Matcher platform = PLATFORM.matcher(line);
    if (platform.matches()) {
      return named(platform.group(1));
    }
    Matcher virtual = VIRTUAL.matcher(line);
    if (!virtual.matches()) {
      return List.of();
    }
    // Only a few are named, so all become one row.
    List<String> names =
        named(virtual.group(2)).stream().map(t -> Virtual.sharedName(t.name)).distinct().toList();
    SavedThread row =
        new SavedThread(names.isEmpty() ? "" : names.size() == 1 ? names.get(0) : Virtual.OTHERS);
    row.virtual = true;
    row.count = Math.max(1, Long.parseLong(virtual.group(1)));
    return List.of(row);
  }

  static List<SavedThread> named(String list) {
    List<SavedThread> threads = new ArrayList<>();
    for (Matcher name = NAME.matcher(list); name.find(); ) {
      threads.add(new SavedThread(name.group(1)));
    }
    return threads;
  }

  /** A remark that is true of only some begins with their names. */
  static void remark(String remark, SavedThread member) {
    Matcher some = OF_SOME.matcher(remark);
    if (!some.matches()) {
      OwnRemarks.ofThread(remark, member);
    } else if (named(some.group(1)).stream().anyMatch(t -> t.name.equals(member.name))) {
      OwnRemarks.ofThread(some.group(3), member);
    }
  }
}
