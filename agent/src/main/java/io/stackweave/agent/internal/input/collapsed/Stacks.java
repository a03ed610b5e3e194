package io.stackweave.agent.internal.input.collapsed;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import io.stackweave.agent.internal.input.file.Frames;
import io.stackweave.internal.definitions.ContextTree;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.Virtual;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns the text of stacks into samples. Equal lines share one. */
final class Stacks {
  private static final Pattern THREAD = Pattern.compile("\\[(.*) (?:tid=(-?\\d{1,9})|virtual)]");
  private static final Pattern KIND_SUFFIX = Pattern.compile("_\\[[01ijk]]$");
  private static final Pattern JAVA_METHOD =
      Pattern.compile(
          "([\\w$]++[./])*?[\\p{Lu}$][\\p{L}\\w$/.+]*\\.(?!\\d|cold$)[\\p{L}\\w$<>-]++");
  private static final Pattern IN_LIBRARY = Pattern.compile("(.+)\\+0x\\p{XDigit}+");
  private static final int LONGEST_JAVA_NAME = 1000;

  final Definitions.Builder definitions = new Definitions.Builder();
  final Samples samples = new Samples();
  private final Map<String, Integer> frames = new HashMap<>();
  private final Map<String, Integer> threads = new HashMap<>();
  private final ContextTree sampleOfThreadAndContext = new ContextTree();

  void add(String stack, long weight) {
    if (weight == 0) {
      return;
    }
    String[] names = stack.split(";", -1);
    boolean hasThread = names.length > 1 && THREAD.matcher(names[0]).matches();
    int context = NO_CONTEXT;
    for (int i = hasThread ? 1 : 0; i < names.length; i++) {
      int frame = frames.computeIfAbsent(names[i], name -> definitions.frame(frame(name.strip())));
      context = definitions.context(context, frame);
    }
    int thread = threads.computeIfAbsent(hasThread ? names[0] : "", this::thread);
    int sample = sampleOfThreadAndContext.child(thread, context);
    if (sample < samples.size()) {
      samples.addWeight(sample, weight);
    } else {
      samples.append(0, thread, context, weight, ThreadState.UNKNOWN);
    }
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

  /** The kind is a guess from the name. */
  private static Frame frame(String spelled) {
    String name = KIND_SUFFIX.matcher(spelled).replaceFirst("");
    if (spelled.endsWith("_[k]")) {
      return Frame.kernel(name, "");
    }
    if (name.length() < LONGEST_JAVA_NAME && JAVA_METHOD.matcher(name).matches()) {
      return Frames.java(
          name.replace('/', '.'), "", 0, FrameKind.COMPILED, spelled.endsWith("_[i]"));
    }
    Matcher library = IN_LIBRARY.matcher(name);
    String module = library.matches() ? library.group(1) : "";
    return Frames.gap(name).orElseGet(() -> Frames.inNativeCode(name, module, 0));
  }
}
