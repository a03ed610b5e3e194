package io.stackweave.stacks;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.util.function.LongUnaryOperator;

/**
 * What a thread runs to get into a {@link Situation}. With the flags of {@code
 * scripts/record-stacks}, methods named {@code interpreted*} are never compiled, and those named
 * {@code apart*} are never inlined.
 */
final class SituationPrograms {
  private static final MutableCallSite SWITCH =
      new MutableCallSite(MethodHandles.constant(long.class, 0L));
  private static final MethodHandle SWITCHED = SWITCH.dynamicInvoker();
  private static final LongUnaryOperator[] RECEIVERS = {x -> x + 1, x -> x * 3, x -> -x, x -> ~x};
  private static final long[] FROM = new long[512];
  private static final long[] TO = new long[512];

  /** Busy programs run for as long as this is their own situation. */
  static volatile Situation wanted;

  private static long sink;

  private SituationPrograms() {}

  static void run(Situation situation) throws Throwable {
    switch (situation) {
      case INTERPRETED, INTERPRETER_ENTRY -> interpretedLoop(situation);
      case PROLOGUE, EPILOGUE -> compiledLoop(situation);
      case INLINED -> inliningLoop(situation);
      case ADAPTER -> crossingLoop(situation);
      case ITABLE_STUB -> dispatchLoop(situation);
      case ARRAYCOPY_STUB -> copyLoop(situation);
      case VDSO -> clockLoop(situation);
      case ASLEEP -> Stacks.parkForever();
      case DEOPTIMIZED -> deoptimized();
      case UPCALL -> Natives.callBack(new Parking());
      case FOREIGN_UPCALL -> Natives.callPointer(MixedStacks.upcallThatParks());
      case SIGNAL_FRAME -> Natives.stayOddly(Natives.SIGNAL_HANDLER);
      case NO_TABLES -> Natives.stayOddly(Natives.UNTABLED);
      case NO_WAY_OUT -> Natives.stayOddly(Natives.HOPELESS);
      case FREED_CODE -> throwAwayLoop(situation, new CallGraph(1, 3).load("generated.Freed"));
    }
  }

  private static void interpretedLoop(Situation situation) {
    while (wanted == situation) {
      sink = interpretedLeaf(sink);
    }
  }

  private static long interpretedLeaf(long x) {
    return x * 31 + 1;
  }

  private static void compiledLoop(Situation situation) {
    while (wanted == situation) {
      sink = apartCaller(sink);
    }
  }

  private static long apartCaller(long x) {
    return apartMiddle(x) + x;
  }

  private static long apartMiddle(long x) {
    return apartLeaf(x) ^ x;
  }

  private static long apartLeaf(long x) {
    return x * 31 + 1;
  }

  private static void inliningLoop(Situation situation) {
    while (wanted == situation) {
      sink = apartInlining(sink);
    }
  }

  private static long apartInlining(long x) {
    return outer(x) + 1;
  }

  private static long outer(long x) {
    return inner(x) + 1;
  }

  private static long inner(long x) {
    return x * x % (x | 1) * x % (x | 3);
  }

  private static void crossingLoop(Situation situation) {
    while (wanted == situation) {
      sink = apartCrossing(sink);
    }
  }

  private static long apartCrossing(long x) {
    return interpretedLeaf(x) + 1;
  }

  private static void dispatchLoop(Situation situation) {
    for (int i = 0; wanted == situation; i++) {
      sink = apartDispatch(RECEIVERS[i & 3]);
    }
  }

  private static long apartDispatch(LongUnaryOperator receiver) {
    return receiver.applyAsLong(sink) + 1;
  }

  private static void copyLoop(Situation situation) {
    while (wanted == situation) {
      apartCopy(FROM.length);
    }
  }

  private static void apartCopy(int length) {
    System.arraycopy(FROM, 0, TO, 0, length);
  }

  private static void clockLoop(Situation situation) {
    while (wanted == situation) {
      sink = apartClock();
    }
  }

  private static long apartClock() {
    return System.nanoTime() + 1;
  }

  private static void throwAwayLoop(Situation situation, LongUnaryOperator code) {
    for (long x = 0; wanted == situation; x++) {
      sink = code.applyAsLong(x);
    }
  }

  private static void deoptimized() throws Throwable {
    for (int i = 0; i < 20_000; i++) {
      sink = apartSpeculating(false);
    }
    sink = apartSpeculating(true);
  }

  private static long apartSpeculating(boolean waits) throws Throwable {
    return speculate(waits) + 1;
  }

  private static long speculate(boolean waits) throws Throwable {
    interpretedWait(waits);
    return (long) SWITCHED.invokeExact();
  }

  /** Changes the constant that its caller was compiled with, and never returns to it. */
  private static void interpretedWait(boolean waits) {
    if (waits) {
      SWITCH.setTarget(MethodHandles.constant(long.class, 1L));
      Stacks.parkForever();
    }
  }

  private static final class Parking implements Runnable {
    @Override
    public void run() {
      Stacks.parkForever();
    }
  }
}
