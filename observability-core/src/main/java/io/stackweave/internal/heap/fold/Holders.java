package io.stackweave.internal.heap.fold;

import io.stackweave.internal.heap.graph.Type;
import io.stackweave.internal.output.heap.HeapFrames;
import io.stackweave.internal.output.heap.HeapSummary;
import io.stackweave.internal.output.text.Wording;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Finds where memory piles up. From each root it goes down as long as a few objects keep nearly
 * all, and stops where they fan out, as at a map of many values. No holder is within another.
 */
final class Holders {
  /** So many objects are the structure around a leak, and more are its content. */
  private static final int FEW = 16;

  private final long total;
  private final List<Branch> found = new ArrayList<>();

  private Holders(long total) {
    this.total = total;
  }

  /** The largest first. */
  static List<HeapSummary.Holder> of(Branch top) {
    Holders holders = new Holders(top.bytes);
    for (Branch root : top.children) {
      if (!List.of(HeapFrames.SOFT, HeapFrames.FINALIZERS).contains(root.frames.get(0))) {
        holders.split(root);
      }
    }
    return holders.found.stream()
        .sorted(Comparator.comparingLong(branch -> -branch.bytes))
        .limit(HeapSummary.MAX_HOLDERS)
        .map(holders::describe)
        .toList();
  }

  private void split(Branch branch) {
    // A link holds nothing itself, and neither does a step of a path to what is shared.
    if (branch.type == null || branch.count == 0) {
      branch.children.forEach(this::split);
      return;
    }
    List<Branch> heirs =
        objectsUnder(branch).stream()
            .filter(next -> next.bytes >= Math.min(branch.bytes / 5, total / 50))
            .filter(next -> next.count <= branch.count && isStructure(next, branch))
            .toList();
    long passedOn = heirs.stream().mapToLong(heir -> heir.bytes).sum();
    if (branch.count <= FEW && passedOn >= branch.bytes * 0.7) {
      heirs.forEach(this::split);
    } else {
      found.add(branch);
    }
  }

  /** A lone array is worth naming if a field holds it. In a collection it is the content. */
  private static boolean isStructure(Branch next, Branch holder) {
    return next.type != null
        && (next.type.kind() != Type.Kind.PRIMITIVE_ARRAY || !holder.children.contains(next));
  }

  private static List<Branch> objectsUnder(Branch branch) {
    return branch.children.stream()
        .flatMap(child -> child.type == null ? child.children.stream() : Stream.of(child))
        .toList();
  }

  private HeapSummary.Holder describe(Branch branch) {
    List<String> path = branch.path();
    String root = HeapFrames.rootInWords(path);
    String field = lastField(branch);
    String through =
        field.isEmpty() || root.contains(field) ? "" : ", through " + HeapFrames.shortField(field);
    String sentence =
        Wording.size(branch.bytes)
            + " ("
            + Math.round(100.0 * branch.bytes / Math.max(1, total))
            + "%) is kept by "
            + (HeapFrames.isSharedPath(path) ? "several holders, such as " : "")
            + HeapFrames.rootInWords(path, HeapFrames::shortField)
            + through
            + ", "
            + contents(branch);
    return new HeapSummary.Holder(branch.bytes, root, field, sentence, path);
  }

  /** The nearest field that is not the JDK's, since that is where a programmer looks. */
  private static String lastField(Branch branch) {
    String ofJdk = "";
    for (Branch at = branch; at != null && !at.frames.isEmpty(); at = at.parent) {
      String frame = at.frames.get(0);
      if (at.type == null && !frame.startsWith("[")) {
        if (!frame.matches("(java|jdk|sun)\\..*")) {
          return frame;
        }
        ofJdk = ofJdk.isEmpty() ? frame : ofJdk;
      }
    }
    return ofJdk;
  }

  private static String contents(Branch branch) {
    Type type = Objects.requireNonNull(branch.type);
    String name = HeapFrames.shortType(type.name());
    String own =
        branch.count > 1
            ? counted(branch)
            : ("AEIOaeio".indexOf(name.charAt(0)) >= 0 ? "an " : "a ") + name;
    boolean holdsElements =
        type.kind() == Type.Kind.COLLECTION || type.kind() == Type.Kind.OBJECT_ARRAY;
    return branch.children.stream()
        .filter(child -> holdsElements && child.type != null && child.count > 0)
        .findFirst()
        .map(child -> own + (branch.count > 1 ? " with " : " of ") + counted(child))
        .orElse(own);
  }

  private static String counted(Branch branch) {
    return String.format(
        Locale.ROOT, "%,d %s", branch.count, HeapFrames.shortType(branch.frames.get(0)));
  }
}
