package io.stackweave.linker;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;

/** Every kind of call site that the linker replaces. Its results must be the same afterwards. */
@SuppressWarnings({"EqualsNull", "UnnecessaryLambda"})
public final class Idioms implements Supplier<List<Object>> {
  private final String field = "field";

  private record All(
      boolean z, byte b, char c, short s, int i, long l, float f, double d, String text) {}

  private record Empty() {}

  private interface Greeter {
    String name();

    default Supplier<String> greeting() {
      return () -> "hello " + name();
    }
  }

  @Override
  public List<Object> get() {
    List<Object> results = new ArrayList<>();
    lambdas(results, 1L << 40, 0.5);
    conversions(results);
    neighbours(results, true, (byte) -2, 'c', (short) 3, 4, 5.5f, new int[] {6});
    records(results);
    String none = null;
    byte small = -1;
    results.add("\1" + none + '\2' + small + 'c' + 1.5f + results.isEmpty() + results.size() + "é");
    return results;
  }

  private void lambdas(List<Object> results, long wide, double other) {
    Supplier<String> captures = () -> wide + field + other;
    Function<String, StringBuilder> constructs = StringBuilder::new;
    IntFunction<int[]> array = int[]::new;
    Function<Integer, String> privately = this::describe;
    Consumer<Object> dropsResult = results::add;
    Greeter greeter = () -> "you";
    dropsResult.accept(captures.get());
    results.add(constructs.apply("made").toString());
    results.add(array.apply(3).length);
    results.add(privately.apply(7));
    results.add(greeter.greeting().get());
    results.add(constant().equals(constant()));
  }

  /** These share a class, and its fields. */
  private static void neighbours(
      List<Object> results, boolean z, byte b, char c, short s, int i, float f, int[] array) {
    String none = null;
    Supplier<String> all = () -> "" + z + b + c + s + i + f + array[0] + none;
    Supplier<String> reversed = () -> "" + none + array[0] + f + i + s + c + b + z;
    UnaryOperator<String> twice = text -> text + text;
    Function<String, Integer> length = text -> text.length() + i;
    results.add(all.get());
    results.add(reversed.get());
    results.add(twice.andThen(length).apply("ab"));
    // A spliterator calls the other method if this is an IntConsumer too.
    Consumer<Integer> boxed = number -> results.add("boxed " + number);
    IntConsumer plain = number -> results.add("plain " + number);
    Arrays.spliterator(array).forEachRemaining(boxed);
    Arrays.spliterator(array).forEachRemaining(plain);
  }

  @SuppressWarnings({"unchecked", "rawtypes"})
  private static void conversions(List<Object> results) {
    ToLongFunction<String> widens = String::length;
    Function<String, Object> boxes = String::isEmpty;
    BiFunction<Integer, Short, Long> unboxes = Long::sum;
    ToIntFunction<Character> fromCharacter = Math::abs;
    LongSupplier generic = List.of(5)::size;
    Supplier<Integer> five = () -> 5;
    DoubleSupplier unboxesResult = five::get;
    results.add(widens.applyAsLong("four"));
    results.add(boxes.apply(""));
    results.add(unboxes.apply(1, (short) -2));
    results.add(fromCharacter.applyAsInt('a'));
    results.add(generic.getAsLong());
    results.add(unboxesResult.getAsDouble());
    try {
      results.add(((Function) boxes).apply(1));
    } catch (ClassCastException e) {
      results.add("refused");
    }
  }

  private static void records(List<Object> results) {
    All one = all(Double.NaN, null);
    for (Object other : List.of(all(Double.NaN, null), all(0, null), all(Double.NaN, ""), "")) {
      results.add(one.equals(other));
      results.add(other.hashCode());
      results.add(other.toString());
    }
    results.add(all(0.0, "").equals(all(-0.0, "")));
    results.add(one.equals(null));
    results.add(new Empty() + " " + new Empty().hashCode() + new Empty().equals(new Empty()));
  }

  private static All all(double d, String text) {
    return new All(true, (byte) -3, 'x', (short) 4, 5, 1L << 50, 7.5f, d, text);
  }

  private static Runnable constant() {
    return () -> {};
  }

  private String describe(long number) {
    return field + number;
  }
}
