package io.stackweave.agent.internal.control;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Mapping;
import io.stackweave.internal.definitions.Region;
import io.stackweave.internal.definitions.SourceCodeLocation;
import io.stackweave.internal.target.LoadedModule;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * The command's answer to a {@link NamingQuestion}.
 *
 * @param frames for each module, the frames at each address; none for a module that the JVM must
 *     name by itself
 * @param notes what a reader of the capture should know about these names
 */
public record NamingAnswer(List<List<List<Frame>>> frames, List<String> notes) {
  void write(WireOutput out) throws IOException {
    for (List<List<Frame>> module : frames) {
      out.flag(!module.isEmpty());
      if (!module.isEmpty()) {
        Mapping mapping = Objects.requireNonNull(module.get(0).get(0).region().mapping());
        out.string(mapping.name());
        out.string(mapping.fileHash());
      }
      for (List<Frame> atAddress : module) {
        out.number(atAddress.size());
        for (Frame frame : atAddress) {
          out.string(frame.name());
          out.string(frame.region().canonicalName());
          out.string(frame.source().file());
          out.number(frame.source().line());
        }
      }
    }
    out.strings(notes);
    out.finish();
  }

  /** The frames get the addresses and mappings that they have in this process. */
  static NamingAnswer read(WireInput in, NamingQuestion question, List<LoadedModule> modules)
      throws IOException {
    List<List<List<Frame>>> frames = new ArrayList<>();
    for (int i = 0; i < modules.size(); i++) {
      long[] pairs = question.modules().get(i).pairs();
      frames.add(in.flag() ? readModule(in, modules.get(i), pairs) : List.of());
    }
    return new NamingAnswer(frames, in.strings());
  }

  private static List<List<Frame>> readModule(WireInput in, LoadedModule module, long[] pairs)
      throws IOException {
    Mapping mapping =
        new Mapping(
            in.string(),
            module.path(),
            module.buildId(),
            in.string(),
            module.codeStart(),
            module.codeLimit(),
            module.codeFileOffset());
    List<List<Frame>> frames = new ArrayList<>();
    for (int pair = 0; pair < pairs.length; pair += 2) {
      long address = pairs[pair] + module.bias();
      Frame[] atAddress = new Frame[in.integer()];
      for (int i = 0; i < atAddress.length; i++) {
        Region region = new Region(in.string(), in.string(), mapping);
        SourceCodeLocation source = new SourceCodeLocation(in.string(), in.integer());
        boolean inlined = i < atAddress.length - 1;
        atAddress[i] = new Frame(region, source, FrameKind.NATIVE, inlined, -1, 0, address);
      }
      frames.add(List.of(atAddress));
    }
    return frames;
  }
}
