package io.stackweave.internal.output.analysis;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Globs;
import java.util.BitSet;
import java.util.List;

/** The stacks that pass through a function. */
public final class Focus {
  private final Definitions definitions;
  private final BitSet inside = new BitSet();

  /** The glob may leave out a name's package, class or namespace. */
  public Focus(Definitions definitions, String glob) {
    this.definitions = definitions;
    List<String> forms = List.of(glob, "*." + glob, "*::" + glob);
    BitSet frames = new BitSet();
    for (int id = 0; id < definitions.frames().size(); id++) {
      String name = definitions.frames().get(id).name();
      frames.set(id, forms.stream().anyMatch(form -> Globs.matches(form, name)));
    }
    for (int context = 0; context < definitions.contextCount(); context++) {
      if (frames.get(definitions.frameId(context)) || covers(definitions.parent(context))) {
        inside.set(context);
      }
    }
  }

  /** Whether a context is the function, or is called by it. */
  public boolean covers(int context) {
    return context != NO_CONTEXT && inside.get(context);
  }

  /** Whether a context is the function's outermost call in its stack. */
  public boolean beginsAt(int context) {
    return covers(context) && !covers(definitions.parent(context));
  }
}
