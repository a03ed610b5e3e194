package shop.sales;

import java.util.List;
import java.util.stream.IntStream;

/** Finds out whether a cell is a number by failing to parse it. */
public final class Quantities {
  private static final List<String> CELLS =
      IntStream.range(0, 1_500)
          .mapToObj(i -> i % 10 == 0 ? Integer.toString(i) : i + " pcs")
          .toList();

  private Quantities() {}

  public static int sum() {
    return CELLS.stream().mapToInt(Quantities::read).sum();
  }

  private static int read(String cell) {
    try {
      return Integer.parseInt(cell);
    } catch (NumberFormatException withUnit) {
      return Integer.parseInt(cell.substring(0, cell.indexOf(' ')));
    }
  }
}
