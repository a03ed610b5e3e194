package io.stackweave.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Callback;
import com.sun.jna.CallbackReference;
import com.sun.jna.Pointer;
import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.Stackweave;
import io.stackweave.Ways;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.output.RecordedCapture;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Checks stacks that pass between Java and C. */
public final class MixedStacks {
  private MixedStacks() {}

  public static void main(String[] arguments) throws Exception {
    System.load(arguments[0]);
    try (Stackweave stackweave = Ways.open()) {
      awaitFirstSnapshot(stackweave);
      checkChain(stackweave);
      checkOddNativeFrames(stackweave);
      if (!System.getProperty("java.vm.name").contains("Zero")) {
        checkJnaCallback(stackweave);
        checkDeepStacks(stackweave);
      }
      if (Runtime.version().feature() >= 21) {
        checkForeignUpcall(stackweave);
      }
    }
  }

  /** With no JIT, indexing libjvm's symbols can take longer than a caller is kept waiting. */
  static void awaitFirstSnapshot(Stackweave stackweave) throws InterruptedException {
    stackweave.start(CaptureOptions.parse("event=snapshot threads=main"));
    while (!stackweave.captures().get(0).finished()) {
      Thread.sleep(20);
    }
  }

  private record Middle(boolean busy) implements Runnable {
    @Override
    public void run() {
      Natives.stay(busy);
    }
  }

  private static void outer(boolean busy) {
    Natives.callBack(new Middle(busy));
  }

  static void checkChain(Stackweave stackweave) throws InterruptedException {
    Thread sleeper = Stacks.start("sleeper", () -> outer(false));
    Thread spinner = Stacks.start("spinner", () -> outer(true));
    assertChain(Stacks.once(stackweave, "sleeper", "chain_sleep"), "chain_sleep");
    assertChain(Stacks.once(stackweave, "spinner", "chain_spin"), "chain_spin");
    long id = stackweave.start(CaptureOptions.parse("interval=4ms threads=spinner"));
    while (stackweave.captures().stream()
        .noneMatch(capture -> capture.id() == id && capture.count() >= 30)) {
      Thread.sleep(20);
    }
    assertThat(Stacks.all(stackweave.stop(id)))
        .isNotEmpty()
        .allSatisfy(stack -> assertChain(stack, "chain_spin"));
    Natives.release(true);
    sleeper.join();
    spinner.join();
    Natives.release(false);
  }

  private static void assertChain(List<Frame> stack, String leaf) {
    Stacks.assertWhole(stack);
    // The Zero VM calls native methods through libffi.
    assertThat(Stacks.names(stack).stream().filter(name -> !name.contains("ffi")).toList())
        .containsSequence(
            leaf,
            "chain_inner",
            "Java_io_stackweave_stacks_Natives_stay",
            "Natives.stay",
            "MixedStacks$Middle.run",
            "call_stub",
            "JavaCalls::call_helper")
        .containsSequence(
            "jni_CallVoidMethod",
            "chain_outer",
            "Java_io_stackweave_stacks_Natives_callBack",
            "Natives.callBack",
            "MixedStacks.outer")
        .containsSubsequence(
            "JavaCalls::call_helper",
            "jni_CallVoidMethod",
            "MixedStacks.outer",
            "java.lang.Thread.run",
            "call_stub",
            "thread_native_entry");
  }

  private static List<Frame> odd(Stackweave stackweave, int way) {
    Stacks.start("odd-" + way, () -> Natives.stayOddly(way));
    return Stacks.once(stackweave, "odd-" + way, "chain_sleep");
  }

  private static void checkOddNativeFrames(Stackweave stackweave) {
    String jni = "Java_io_stackweave_stacks_Natives_stayOddly";
    List<Frame> handler = odd(stackweave, Natives.SIGNAL_HANDLER);
    assertThat(Stacks.names(handler))
        .containsSubsequence("chain_in_handler", "chain_raise", jni, "Natives.stayOddly");
    assertThat(Stacks.names(odd(stackweave, Natives.UNTABLED)))
        .containsSequence("chain_sleep", "chain_untabled", jni)
        .contains("Natives.stayOddly");
    assertThat(Stacks.names(odd(stackweave, Natives.HOPELESS)))
        .containsSequence(
            "chain_sleep", "chain_hopeless", "[gap: no unwind table]", "Natives.stayOddly")
        .contains("java.lang.Thread.run");
    if (!System.getProperty("java.vm.name").contains("Zero")) {
      Stacks.assertWhole(handler);
      List<Frame> big = odd(stackweave, Natives.BIG_ARRAY);
      Stacks.assertWhole(big);
      assertThat(Stacks.names(big))
          .containsSequence("chain_sleep", "chain_big_array", jni, "Natives.stayOddly");
    }
  }

  /** What C calls, through JNA. */
  public static final class Parking implements Callback {
    public void callback() {
      Stacks.parkForever();
    }
  }

  private static final Parking PARKING = new Parking();

  private static void checkJnaCallback(Stackweave stackweave) {
    long function = Pointer.nativeValue(CallbackReference.getFunctionPointer(PARKING));
    Stacks.start("jna", () -> Natives.callPointer(function));
    List<Frame> stack = Stacks.once(stackweave, "jna", "Parker::park");
    Stacks.assertWhole(stack);
    assertThat(Stacks.names(stack))
        .containsSubsequence(
            "MixedStacks$Parking.callback",
            "call_stub",
            "chain_call_pointer",
            "Natives.callPointer",
            "java.lang.Thread.run");
  }

  /** By reflection, since the tests are compiled for 17. */
  static long upcallThatParks() throws ReflectiveOperationException {
    Class<?> linker = foreign("Linker");
    Object layouts = Array.newInstance(foreign("MemoryLayout"), 0);
    Object options = Array.newInstance(foreign("Linker$Option"), 0);
    Object stub =
        linker
            .getMethod(
                "upcallStub",
                MethodHandle.class,
                foreign("FunctionDescriptor"),
                foreign("Arena"),
                options.getClass())
            .invoke(
                linker.getMethod("nativeLinker").invoke(null),
                MethodHandles.lookup()
                    .findStatic(Stacks.class, "parkForever", MethodType.methodType(void.class)),
                foreign("FunctionDescriptor")
                    .getMethod("ofVoid", layouts.getClass())
                    .invoke(null, layouts),
                foreign("Arena").getMethod("global").invoke(null),
                options);
    return (long) foreign("MemorySegment").getMethod("address").invoke(stub);
  }

  private static void checkForeignUpcall(Stackweave stackweave) throws Exception {
    long function = upcallThatParks();
    Stacks.start("upcall", () -> Natives.callPointer(function));
    List<Frame> stack = Stacks.once(stackweave, "upcall", "Parker::park");
    Stacks.assertWhole(stack);
    assertThat(Stacks.names(stack))
        .containsSubsequence(
            "Stacks.parkForever",
            "chain_call_pointer",
            "Natives.callPointer",
            "java.lang.Thread.run");
  }

  private static Class<?> foreign(String name) throws ClassNotFoundException {
    return Class.forName("java.lang.foreign." + name);
  }

  private static void recurse(int depth) {
    if (depth > 1) {
      recurse(depth - 1);
    } else {
      Stacks.parkForever();
    }
  }

  private static void checkDeepStacks(Stackweave stackweave) {
    Stacks.start("deep", 8 << 20, () -> recurse(5_000));
    List<Frame> deep = Stacks.once(stackweave, "deep", "Parker::park");
    Stacks.assertWhole(deep);
    assertThat(Collections.frequency(Stacks.names(deep), "MixedStacks.recurse")).isEqualTo(5_000);

    Stacks.awaitWaiting(Stacks.start("too-deep", 64 << 20, () -> recurse(200_000)));
    Capture cut = stackweave.snapshot("too-deep");
    assertThat(Stacks.names(Stacks.all(cut).get(0)))
        .endsWith("MixedStacks.recurse", "[gap: stack too deep]");
    assertThat(RecordedCapture.recordingOf(cut).gaps())
        .isEqualTo(Map.of("[gap: stack too deep]", 1L));
  }
}
