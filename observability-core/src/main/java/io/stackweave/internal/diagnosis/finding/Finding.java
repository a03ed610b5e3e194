package io.stackweave.internal.diagnosis.finding;

import io.stackweave.internal.definitions.Recording;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One trouble, as a rule puts it together. */
public final class Finding {
  private final Kind kind;
  private final Severity severity;
  private final String summary;
  private final List<String> evidence = new ArrayList<>();
  private final Set<String> where = new LinkedHashSet<>();
  private final Set<String> suffering = new LinkedHashSet<>();
  private final Set<String> blamed = new LinkedHashSet<>();
  private final Set<String> tyingUp = new LinkedHashSet<>();
  private final List<Exhibit> exhibits = new ArrayList<>();
  private String next = "";

  /**
   * A capture that shows a finding.
   *
   * @param method what to search it for, or empty
   */
  public record Exhibit(Recording recording, String method) {}

  public Finding(Kind kind, Severity severity, String summary) {
    this.kind = kind;
    this.severity = severity;
    this.summary = summary;
  }

  /** Adds a sentence with the figures that show it. */
  public Finding because(String sentence) {
    evidence.add(sentence);
    return this;
  }

  /** Names a method or a field to look at. The one to mend comes first. */
  public Finding at(String name) {
    if (!name.isEmpty()) {
      where.add(name);
    }
    return this;
  }

  /** Names a method in which this trouble happens to threads. */
  public Finding sufferedAt(String method) {
    suffering.add(method);
    return at(method);
  }

  /**
   * Names a method that is to blame, such as a lock's holder. If that suffers another trouble, the
   * other one is the cause.
   */
  public Finding blaming(String method) {
    blamed.add(method);
    return at(method);
  }

  /**
   * Names a method that ties up an executor's threads, so that it causes the queue behind them. Of
   * a lock or a pool that is held meanwhile it is only a part: to hold that so long is the fault.
   */
  public Finding exhausting(String method) {
    tyingUp.add(method);
    return at(method);
  }

  public Finding shownIn(@Nullable Recording recording, String method) {
    if (recording != null) {
      exhibits.add(new Exhibit(recording, method));
    }
    return this;
  }

  public Finding next(String step) {
    next = step;
    return this;
  }

  public String next() {
    return next;
  }

  public boolean causes(Finding other) {
    boolean holdsUp =
        !Collections.disjoint(suffering, other.blamed)
            || (other.kind == Kind.QUEUE_BACKLOG && !Collections.disjoint(tyingUp, other.blamed));
    return holdsUp
        && kind != other.kind
        && severity != Severity.NOTE
        && Collections.disjoint(other.suffering, blamed);
  }

  public Kind kind() {
    return kind;
  }

  public Severity severity() {
    return severity;
  }

  public String summary() {
    return summary;
  }

  public List<String> evidence() {
    return List.copyOf(evidence);
  }

  public List<String> where() {
    return List.copyOf(where);
  }

  public List<Exhibit> exhibits() {
    return List.copyOf(exhibits);
  }

  @Override
  public String toString() {
    return severity + " " + kind + ": " + summary;
  }
}
