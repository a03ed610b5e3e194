package io.stackweave.agent.internal.input;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.Virtual;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Collapsed stacks, ours or another profiler's. They tell no event, times, lines or libraries. */
final class CollapsedInput implements InputKind {
  static final String ASSUMED =
      "A collapsed file does not tell its event, so it is taken for cpu; --event names another.";

  private static final Pattern LOOKS_COLLAPSED =
      Pattern.compile("(?m)^[^#\\s{][^\\x00\\r\\n]*?(;|[ \\t]\\d+[ \\t]*$)");
  private static final Pattern COUNT = Pattern.compile("(\\d{1,16})(\\.0*)?");
  private static final Pattern THREAD = Pattern.compile("\\[(.*) (?:tid=(-?\\d{1,9})|virtual)]");
  private static final Pattern KIND_SUFFIX = Pattern.compile("_\\[[01ijk]]$");
  private static final Pattern JAVA_METHOD =
      Pattern.compile(
          "([\\w$]++[./])*?[\\p{Lu}$][\\p{L}\\w$/.+]*\\.(?!\\d|cold$)[\\p{L}\\w$<>-]++");
  private static final Pattern IN_LIBRARY = Pattern.compile("(.+)\\+0x\\p{XDigit}+");
  private static final int LONGEST_JAVA_NAME = 1000;

  @Override
  public boolean recognises(Input input) {
    return !input.head().contains("\u0000") && LOOKS_COLLAPSED.matcher(input.text()).find();
  }

  @Override
  public Recording read(Input input, Optional<Event> event) throws IOException {
    Stacks stacks = new Stacks();
    try (BufferedReader lines = input.reader()) {
      int number = 1;
      for (String line = lines.readLine(); line != null; line = lines.readLine(), number++) {
        if (!line.isBlank() && !line.stripLeading().startsWith("#") && !stacks.add(line.strip())) {
          throw input.fault(
              "line "
                  + number
                  + " is not a collapsed stack, which ends in a space and a whole number: \""
                  + (line.length() > 60 ? "..." + line.substring(line.length() - 60) : line)
                  + "\"; mend or remove that line");
        }
      }
    }
    return new Recording(header(event), stacks.definitions.build(), stacks.samples);
  }

  static Header header(Optional<Event> event) {
    List<String> notes = event.isPresent() ? List.of() : List.of(ASSUMED);
    InterruptGenerator generator = new InterruptGenerator(event.orElse(Event.CPU), 0);
    return new Header(0, generator, 0, 0, 0, -1, "", notes, "", 0, "").withoutTimes();
  }

  private static final class Stacks {
    final Definitions.Builder definitions = new Definitions.Builder();
    final Samples samples = new Samples();
    private final Map<String, Integer> frames = new HashMap<>();
    private final Map<String, Integer> threads = new HashMap<>();

    boolean add(String line) {
      int space = Math.max(line.lastIndexOf(' '), line.lastIndexOf('\t'));
      Matcher count = COUNT.matcher(line.substring(space + 1));
      if (space < 0 || !count.matches()) {
        return false;
      }
      String[] names = line.substring(0, space).strip().split(";", -1);
      boolean hasThread = names.length > 1 && THREAD.matcher(names[0]).matches();
      int context = NO_CONTEXT;
      for (int i = hasThread ? 1 : 0; i < names.length; i++) {
        int frame =
            frames.computeIfAbsent(names[i], name -> definitions.frame(frame(name.strip())));
        context = definitions.context(context, frame);
      }
      int thread = threads.computeIfAbsent(hasThread ? names[0] : "", this::thread);
      long weight = Long.parseLong(count.group(1));
      if (weight > 0) {
        samples.append(0, thread, context, weight, ThreadState.UNKNOWN);
      }
      return true;
    }

    private int thread(String frame) {
      Matcher parts = THREAD.matcher(frame);
      if (!parts.matches()) {
        return definitions.location(new Location("all threads", 0, 0, false, 0, -1, Map.of()));
      }
      return definitions.location(
          parts.group(2) == null
              ? Virtual.PLAIN.toLocation(parts.group(1), 0, 0)
              : new Location(
                  parts.group(1), Integer.parseInt(parts.group(2)), 0, false, 0, -1, Map.of()));
    }
  }

  /** The kind is a guess from the name. */
  private static Frame frame(String spelled) {
    String name = KIND_SUFFIX.matcher(spelled).replaceFirst("");
    if (name.length() < LONGEST_JAVA_NAME && JAVA_METHOD.matcher(name).matches()) {
      return Frames.java(
          name.replace('/', '.'), "", 0, FrameKind.COMPILED, spelled.endsWith("_[i]"));
    }
    Matcher library = IN_LIBRARY.matcher(name);
    String module = library.matches() ? library.group(1) : "";
    return Frames.gap(name).orElseGet(() -> Frames.inNativeCode(name, module, 0));
  }
}
