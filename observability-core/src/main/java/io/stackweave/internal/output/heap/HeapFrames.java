package io.stackweave.internal.output.heap;

import java.util.List;
import java.util.function.Function;

/** The frames of a capture of retained sizes that are no field and no type, and their wording. */
public final class HeapFrames {
  public static final String CLASSES = "[classes]";
  public static final String JNI = "[JNI global reference]";
  public static final String VM = "[the JVM]";
  public static final String SHARED = "[shared]";
  public static final String NO_PATH = "[no path sought]";
  public static final String SOFT = "[soft references]";
  public static final String FINALIZERS = "[finalizers]";
  public static final String ORPHANS = "[holder not in the file]";
  public static final String NATIVE = "[native memory]";
  public static final String SMALL = "[smaller parts]";
  public static final String DEEPER = "[deeper]";
  public static final String THREAD_LOCAL = "[thread-local";

  private static final String THREAD = "[thread ";
  private static final String LOCAL = "[local variable";
  private static final int MAX_NAME = 500;

  private HeapFrames() {}

  public static String thread(String name) {
    return THREAD + (name.isEmpty() ? "with no name" : printable(name)) + "]";
  }

  /** The method is empty if it is not known, and likewise the field below. */
  public static String local(String method) {
    return LOCAL + (method.isEmpty() ? "" : " in " + printable(method)) + "]";
  }

  public static String threadLocal(String field) {
    return THREAD_LOCAL + (field.isEmpty() ? "" : " " + field) + "]";
  }

  /** Names come from the heap, so they may be anything. */
  public static String printable(String name) {
    StringBuilder text = new StringBuilder();
    for (int at = 0; at < Math.min(name.length(), MAX_NAME); ) {
      int c = name.codePointAt(at);
      boolean bad = Character.isISOControl(c) || Character.getType(c) == Character.SURROGATE;
      text.appendCodePoint(bad ? '?' : c);
      at += Character.charCount(c);
    }
    return name.isEmpty() ? "?" : text.toString();
  }

  /** Whether it is a way to something that several holders share, which begins with one of them. */
  public static boolean isSharedPath(List<String> path) {
    return path.size() > 1
        && path.get(0).equals(SHARED)
        && !List.of(NO_PATH, SMALL).contains(path.get(1));
  }

  /** What a path begins with, as in {@code the static field shop.Visits.CACHE}. */
  public static String rootInWords(List<String> path) {
    return rootInWords(path, Function.identity());
  }

  /** Likewise, with each field and method spelled by a function. */
  public static String rootInWords(List<String> path, Function<String, String> member) {
    if (path.isEmpty()) {
      return "a root that is too far to search for";
    }
    String root = path.get(0);
    if (root.equals(SHARED)) {
      return isSharedPath(path)
          ? rootInWords(path.subList(1, path.size()), member)
          : "several holders";
    }
    if (root.startsWith(THREAD_LOCAL)) {
      String field = within(root, THREAD_LOCAL).strip();
      return field.isEmpty() ? "a thread-local" : "the thread-local " + member.apply(field);
    }
    if (root.startsWith(THREAD)) {
      String thread = "the thread \"" + within(root, THREAD) + "\"";
      if (path.size() < 2 || !path.get(1).startsWith(LOCAL)) {
        return thread;
      }
      String method = within(path.get(1), LOCAL).replaceFirst("^ in ", "");
      return "a local variable of "
          + (method.isEmpty() ? "" : member.apply(method) + " in ")
          + thread;
    }
    return switch (root) {
      case JNI -> "a JNI global reference";
      case ORPHANS -> "something that the file has lost";
      case SOFT -> "soft references";
      case FINALIZERS -> "finalizers";
      case SMALL -> "smaller holders";
      case VM -> "the JVM itself";
      default ->
          root.startsWith("[") || root.startsWith("java.lang.Class.")
              ? "loaded classes"
              : "the static field " + member.apply(root);
    };
  }

  /** The root of a path and, if there is one, the last field that leads to a collection. */
  public static String holderOf(List<String> path) {
    String root = rootInWords(path);
    for (int at = path.size() - 2; at > 1; at--) {
      String frame = path.get(at);
      boolean isField = frame.startsWith(path.get(at - 1) + ".");
      if (isField && !frame.startsWith("java.") && path.get(at + 1).startsWith("java.util.")) {
        return root + ", through " + frame;
      }
    }
    return root;
  }

  /** {@code shop.Visits.CACHE} becomes {@code Visits.CACHE}. */
  public static String shortField(String field) {
    return field.substring(field.lastIndexOf('.', field.lastIndexOf('.') - 1) + 1);
  }

  /** A nested class loses its outer one, unless it is the JDK's or has no name of its own. */
  public static String shortType(String type) {
    String simple = type.endsWith(".") ? type : type.substring(type.lastIndexOf('.') + 1);
    return type.startsWith("java.") ? simple : simple.replaceFirst("^(\\w+\\$)+(?=\\p{L})", "");
  }

  private static String within(String frame, String start) {
    return frame.substring(start.length(), Math.max(start.length(), frame.length() - 1));
  }
}
