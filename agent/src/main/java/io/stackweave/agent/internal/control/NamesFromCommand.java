package io.stackweave.agent.internal.control;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.target.LoadedModule;
import io.stackweave.internal.walker.Place;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Has the command's JVM name native frames, so that the application's reads no symbol table and no
 * debug file. What the command cannot name, or does not, is named here as usual.
 */
final class NamesFromCommand implements Place.NativeNames {
  private static final String VDSO = "[vdso]";

  private final InputStream in;
  private final OutputStream out;
  private final String symbolsPath;
  private final Place.NativeNames own;
  private final Map<Long, Asked> bySerial = new LinkedHashMap<>();
  private final List<String> notes = new ArrayList<>();
  private boolean asked;

  /** One module's addresses, and then their frames, in the order in which they will be wanted. */
  private static final class Asked {
    final LoadedModule module;
    long[] pairs = new long[64];
    int size;
    List<List<Frame>> frames = List.of();
    int next;

    Asked(LoadedModule module) {
      this.module = module;
    }
  }

  NamesFromCommand(InputStream in, OutputStream out, String symbolsPath, Place.NativeNames own) {
    this.in = in;
    this.out = out;
    this.symbolsPath = symbolsPath;
    this.own = own;
  }

  @Override
  public void expect(LoadedModule module, long address, long functionStart) {
    Asked known = bySerial.get(module.serial());
    if (known == null) {
      known = new Asked(module);
      bySerial.put(module.serial(), known);
    }
    if (known.size == known.pairs.length) {
      known.pairs = Arrays.copyOf(known.pairs, 2 * known.size);
    }
    known.pairs[known.size++] = address - module.bias();
    known.pairs[known.size++] =
        functionStart == 0 ? NamingQuestion.UNKNOWN_START : functionStart - module.bias();
  }

  @Override
  public List<Frame> frames(LoadedModule module, long address, long functionStart) {
    if (!asked) {
      asked = true;
      ask();
    }
    Asked known = bySerial.get(module.serial());
    return known != null
            && known.next < known.frames.size()
            && known.pairs[2 * known.next] == address - module.bias()
        ? known.frames.get(known.next++)
        : own.frames(module, address, functionStart);
  }

  @Override
  public List<String> notes() {
    List<String> all = new ArrayList<>(notes);
    all.addAll(own.notes());
    return all;
  }

  private void ask() {
    List<Asked> wanted = new ArrayList<>();
    List<LoadedModule> modules = new ArrayList<>();
    List<NamingQuestion.Addresses> addresses = new ArrayList<>();
    for (Asked one : bySerial.values()) {
      LoadedModule module = one.module;
      // What is open here is quick, and may have lines that took long to load.
      if (!own.hasOpened(module)) {
        wanted.add(one);
        modules.add(module);
        addresses.add(
            new NamingQuestion.Addresses(
                module.path(),
                module.buildId(),
                module.base() - module.bias(),
                imageIfNoFile(module),
                Arrays.copyOf(one.pairs, one.size)));
      }
    }
    try {
      NamingQuestion question = new NamingQuestion(symbolsPath, addresses);
      out.write(Reply.QUESTION);
      question.write(new WireOutput(out));
      NamingAnswer answer = NamingAnswer.read(new WireInput(in), question, modules);
      for (int i = 0; i < wanted.size(); i++) {
        wanted.get(i).frames = answer.frames().get(i);
      }
      notes.addAll(answer.notes());
    } catch (IOException commandLeft) {
      // The capture is still kept, and so is named here.
    }
  }

  private static byte[] imageIfNoFile(LoadedModule module) {
    byte[] image =
        new byte[module.path().equals(VDSO) ? (int) (module.codeLimit() - module.base()) : 0];
    return image.length == 0 || module.image().read(module.base(), image, 0, image.length)
        ? image
        : new byte[0];
  }
}
