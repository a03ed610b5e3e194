package shop.sales;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.stream.Stream;
import shop.services.Partner;

/** Reports its caller from within a stack walk, whose native frame keeps a carrier. */
public final class Audit {
  private Audit() {}

  public static int record() {
    return StackWalker.getInstance().walk(Audit::send);
  }

  private static int send(Stream<StackWalker.StackFrame> callers) {
    try {
      Partner.url(100).openStream().close();
      return callers.findFirst().orElseThrow().getLineNumber();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
