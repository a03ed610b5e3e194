package io.stackweave.internal.queues;

import io.stackweave.internal.definitions.ClassOrigin;
import io.stackweave.internal.definitions.ClassOrigin.Owner;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Region;
import io.stackweave.internal.definitions.SourceCodeLocation;
import io.stackweave.internal.hotspot.code.DeclaredMethods;
import io.stackweave.internal.hotspot.code.DeclaredMethods.Call;
import io.stackweave.internal.hotspot.code.JavaClass;
import io.stackweave.internal.hotspot.heap.AnyObjects;
import io.stackweave.internal.hotspot.heap.DeclaredField;
import io.stackweave.internal.hotspot.heap.JavaHeap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells which method a task will run. It sees through lambdas, and through the objects that wrap a
 * task. It remembers classes by address.
 */
final class TaskMethods {
  static final Frame CANCELLED = Frame.stub("[cancelled task]");

  private static final int MOST_WRAPPERS = 8;
  private static final String FUTURE_TASK = "java.util.concurrent.FutureTask";
  private static final int FIRST_CANCELLED_STATE = 4;
  private static final String CAPTURED = "arg$1";

  private static final String FORK_JOIN_TASK = "java.util.concurrent.ForkJoinTask";

  private static final Set<String> TASK =
      Set.of("java.lang.Runnable", "java.util.concurrent.Callable");
  private static final String FUNCTIONS = "java.util.function.";
  private static final String REFLECTED = "java.lang.reflect.Method";

  /** What a lambda's class calls besides its body: its superclass, and boxing. */
  private static final Pattern GLUE =
      Pattern.compile(
          "java\\.lang\\.(Object\\.<init>|[A-Z]\\w+\\.(valueOf|[a-z]+Value)|invoke\\..*)");

  /** Libraries' fields that hold a task, although their type does not say so. */
  private static final Set<String> UNTYPED = Set.of("io.netty.util.concurrent.PromiseTask");

  /** The methods by which an executor or a wrapper enters a task. */
  private static final Map<String, Set<String>> ENTRIES =
      Map.of(
          FORK_JOIN_TASK,
          Set.of("compute"),
          "java.util.concurrent.Callable",
          Set.of("call"),
          "java.lang.Runnable",
          Set.of("run"));

  private final JavaHeap heap;
  private final AnyObjects objects;
  private final DeclaredMethods methods;
  private final Map<Key, Step> steps = new HashMap<>();
  private final Map<Long, Lambda> lambdas = new HashMap<>();

  /** A class, and the name of a method of it or the type under which it is held. */
  private record Key(long klass, String entry) {}

  /**
   * What an object runs itself.
   *
   * @param inner the field of the task that it wraps
   * @param callee the application's method that a lambda does nothing but call
   */
  private record Step(Frame frame, @Nullable DeclaredField inner, @Nullable Frame callee) {}

  /** With {@code bound}, its body is a method of the first object that it has captured. */
  private record Lambda(@Nullable Call body, boolean bound) {}

  TaskMethods(JavaHeap heap, AnyObjects objects, DeclaredMethods methods) {
    this.heap = heap;
    this.objects = objects;
    this.methods = methods;
  }

  /**
   * The method, and then the application's wrappers around it, which may be tasks in their own
   * right. Empty if it has just been run.
   */
  List<Frame> of(long task) {
    List<Frame> frames = new ArrayList<>();
    long at = task;
    String type = "java.lang.Runnable";
    for (int depth = 0; ; depth++) {
      if (isCancelled(at)) {
        return List.of(CANCELLED);
      }
      if (objects.isA(at, FUTURE_TASK) || objects.isA(at, FORK_JOIN_TASK)) {
        // This is what was submitted, so all around it only carries it.
        frames.clear();
      }
      Step step = type.equals(REFLECTED) ? reflected(at) : stepOf(at, type);
      DeclaredField field = step.inner;
      at = field == null || depth == MOST_WRAPPERS ? 0 : heap.reference(at + field.offset());
      Owner owner = step.frame.origin().owner();
      if (at == 0 && field != null && owner == Owner.JDK) {
        return List.of();
      }
      if (at == 0 || owner == Owner.APPLICATION) {
        frames.add(0, step.frame);
      }
      if (step.callee != null) {
        frames.add(0, step.callee);
      }
      if (at == 0 || field == null) {
        return frames;
      }
      type = typeOf(field);
    }
  }

  private boolean isCancelled(long task) {
    return objects.isA(task, FUTURE_TASK) && objects.number(task, "state") >= FIRST_CANCELLED_STATE;
  }

  private Step stepOf(long task, String type) {
    long klass = heap.klass(task);
    if (!objects.shape(task).classNames().get(0).contains("$$Lambda")) {
      return steps.computeIfAbsent(
          new Key(klass, type), first -> step(task, entryOf(task, type), type));
    }
    Lambda lambda = lambdas.computeIfAbsent(klass, first -> readLambda(task));
    Call body = lambda.body;
    if (body == null) {
      return steps.computeIfAbsent(
          new Key(klass, type), first -> new Step(entryOf(task, type), null, null));
    }
    long receiver = lambda.bound ? objects.follow(task, CAPTURED) : 0;
    long owner = receiver == 0 ? body.klass() : heap.klass(receiver);
    return steps.computeIfAbsent(
        new Key(klass, Long.toString(owner)), first -> lambdaStep(task, body, owner, type));
  }

  private Step lambdaStep(long task, Call body, long owner, String type) {
    Frame frame = bodyOf(body, owner, heap.klass(task));
    List<Call> calls =
        owner != 0 && body.name().startsWith("lambda$")
            ? withoutGlue(methods.callsOf(owner, body::names))
            : List.of();
    long called = calls.size() == 1 ? calls.get(0).klass() : 0;
    // A subclass may have a method of its own in that one's place.
    Frame callee =
        called != 0 && methods.subclassesOf(called).stream().allMatch(TaskMethods::isProxy)
            ? inherited(called, calls.get(0)::names)
            : null;
    return callee != null && callee.origin().owner() == Owner.APPLICATION
        ? new Step(frame, null, callee)
        : step(task, frame, type);
  }

  private static List<Call> withoutGlue(List<Call> calls) {
    return calls.stream()
        .filter(call -> !GLUE.matcher(call.className() + "." + call.name()).matches())
        .filter(call -> !call.className().contains("$$Lambda"))
        .toList();
  }

  private static boolean isProxy(String className) {
    return className.contains("CGLIB$$") || className.contains(".$Proxy");
  }

  /** A wrapper holds just one function. With more, nothing says which it is for. */
  private Step step(long task, Frame frame, String type) {
    Owner owner = frame.origin().owner();
    boolean untyped = objects.shape(task).classNames().stream().anyMatch(UNTYPED::contains);
    List<DeclaredField> held =
        objects.shape(task).fields().stream()
            .filter(
                field -> untyped ? field.name().equals("task") : wraps(owner, type, typeOf(field)))
            .toList();
    return new Step(frame, held.size() == 1 ? held.get(0) : null, null);
  }

  /** The JDK adapts any function. Others may hold one for another purpose, such as to log. */
  private static boolean wraps(Owner owner, String ownType, String heldType) {
    return TASK.contains(heldType)
        || (heldType.startsWith(FUNCTIONS) && (owner == Owner.JDK || heldType.equals(ownType)))
        || (heldType.equals(REFLECTED) && owner == Owner.LIBRARY);
  }

  /** As a framework holds it for an annotated method. */
  private Step reflected(long method) {
    long klass = methods.classOf(objects.follow(method, "clazz"));
    String name = heap.text(objects.follow(method, "name"));
    return steps.computeIfAbsent(
        new Key(klass, "." + name),
        first ->
            new Step(named(heap.nameOf(klass) + "." + name, methods.originOf(klass)), null, null));
  }

  private Lambda readLambda(long task) {
    List<Call> calls = withoutGlue(methods.callsOf(heap.klass(task)));
    if (calls.size() != 1) {
      return new Lambda(null, false);
    }
    Call body = calls.get(0);
    // Only a method reference captures a receiver whose class may override the method.
    boolean written = body.name().contains("$");
    boolean captures =
        objects.shape(task).fields().stream()
            .anyMatch(field -> field.name().equals(CAPTURED) && field.isReference());
    return new Lambda(body, captures && !written && !body.name().equals("<init>"));
  }

  private Frame bodyOf(Call body, long owner, long lambda) {
    Frame frame = inherited(owner, body::names);
    frame = frame != null ? frame : inherited(body.klass(), body::names);
    if (frame != null) {
      return frame;
    }
    // The class of a lambda that has never run has not looked up the class that it is written in.
    boolean own = heap.nameOf(lambda).startsWith(body.className() + "$$Lambda");
    return named(
        body.className() + "." + body.name(), own ? methods.originOf(lambda) : ClassOrigin.UNKNOWN);
  }

  private Frame entryOf(long task, String type) {
    Set<String> entries = ENTRIES.get(objects.isA(task, FORK_JOIN_TASK) ? FORK_JOIN_TASK : type);
    BiPredicate<String, String> wanted =
        entries != null
            ? (name, descriptor) -> entries.contains(name) && descriptor.startsWith("()")
            : (name, descriptor) -> isFunctionsMethod(type, name, descriptor);
    long klass = heap.klass(task);
    Frame frame = inherited(klass, wanted);
    return frame != null
        ? frame
        : named(
            JavaClass.of(heap.nameOf(klass), "", "").stableName() + ".run",
            methods.originOf(klass));
  }

  private static boolean isFunctionsMethod(String type, String name, String descriptor) {
    if (type.endsWith("Function") || type.endsWith("Operator")) {
      return name.equals("apply");
    }
    if (type.endsWith("Consumer")) {
      return name.equals("accept");
    }
    return descriptor.startsWith("()")
        && (type.endsWith("Supplier") ? name.equals("get") : name.matches("run|call"));
  }

  /** A proxy that a framework has made passes the call on, so it is passed over. */
  private @Nullable Frame inherited(long klass, BiPredicate<String, String> wanted) {
    long at = klass;
    for (int depth = 0; at != 0 && depth < 64; depth++, at = heap.superclassOf(at)) {
      Frame frame = isProxy(heap.nameOf(at)) ? null : methods.find(at, wanted);
      if (frame != null) {
        return frame;
      }
    }
    return null;
  }

  private static String typeOf(DeclaredField field) {
    String descriptor = field.descriptor();
    return descriptor.startsWith("L")
        ? descriptor.substring(1, descriptor.length() - 1).replace('/', '.')
        : descriptor;
  }

  private static Frame named(String method, ClassOrigin origin) {
    Region region = new Region(method, method, null, origin);
    return new Frame(region, SourceCodeLocation.UNKNOWN, FrameKind.INTERPRETED, false, -1, 0, 0);
  }
}
