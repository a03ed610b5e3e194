package io.stackweave.internal.output.analysis;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.SourceCodeLocation;
import java.util.BitSet;
import java.util.function.Predicate;

/** Finds in a stack the innermost line that its reader can change, and the call that it made. */
public final class Callers {
  private final Definitions definitions;
  private final BitSet leading = new BitSet();
  private final BitSet written = new BitSet();

  public Callers(Definitions definitions, Predicate<Frame> leads) {
    this.definitions = definitions;
    for (int id = 0; id < definitions.frames().size(); id++) {
      Frame frame = definitions.frames().get(id);
      leading.set(
          id, leads.test(frame) && frame.source().line() != SourceCodeLocation.NATIVE_METHOD);
      written.set(id, Code.isWrittenJava(frame));
    }
  }

  /** The context of that line, or {@code NO_CONTEXT}. */
  public int of(int leaf) {
    int at = leaf;
    while (at != NO_CONTEXT && !leading.get(definitions.frameId(at))) {
      at = definitions.parent(at);
    }
    return at;
  }

  /**
   * The Java method that a context called. With none, it is the leaf, since what the JVM does
   * between a line and its lock says nothing. {@code NO_CONTEXT} if the caller is the leaf.
   */
  public int calledBy(int caller, int leaf) {
    int callee = caller == leaf ? NO_CONTEXT : leaf;
    for (int at = leaf; at != caller; at = definitions.parent(at)) {
      callee = written.get(definitions.frameId(at)) ? at : callee;
    }
    return callee;
  }
}
