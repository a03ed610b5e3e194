package io.stackweave.internal.output.waits;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.output.analysis.Callers;
import io.stackweave.internal.output.analysis.Code;
import java.util.List;

/** Finds the line to blame for a stack: the application's, or else a library's or the JDK's. */
public final class CallSites {
  private final Definitions definitions;
  private final List<Callers> choices;

  public CallSites(Definitions definitions) {
    this.definitions = definitions;
    choices =
        List.of(
            new Callers(definitions, Code::isApplication),
            new Callers(definitions, Code::isBeyondJdk),
            new Callers(definitions, Code::isWrittenJava));
  }

  /** {@code NO_CONTEXT} for a stack with no Java in it. */
  public int of(int leaf) {
    int site = NO_CONTEXT;
    for (int choice = 0; site == NO_CONTEXT && choice < choices.size(); choice++) {
      site = choices.get(choice).of(leaf);
    }
    return site;
  }

  /** The name of what a site called, or empty. */
  public String calledBy(int site, int leaf) {
    int callee = choices.get(0).calledBy(site, leaf);
    return callee == NO_CONTEXT ? "" : definitions.frame(callee).name();
  }
}
