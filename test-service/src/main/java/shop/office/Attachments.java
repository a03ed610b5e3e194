package shop.office;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import shop.services.Budget;

/** Never closes its listing of a folder. It has done so for some time. */
public final class Attachments {
  private static final Budget BUDGET = new Budget(1_800);

  static {
    for (int i = 0; i < 200; i++) {
      count();
    }
  }

  private Attachments() {}

  @SuppressWarnings("StreamResourceLeak") // The planted fault.
  public static long count() {
    try {
      return BUDGET.allows()
          ? Files.list(Path.of(System.getProperty("java.io.tmpdir"))).count()
          : 0;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
