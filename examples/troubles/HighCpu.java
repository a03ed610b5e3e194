import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.zip.Deflater;

/**
 * A shop that uses far more CPU than its few requests should need. docs/guides/high-cpu.md finds
 * out why. Run it with: java examples/troubles/HighCpu.java, and add "mended" for the cure.
 */
public final class HighCpu {
  private static final List<String> CATALOG =
      IntStream.range(0, 6000).mapToObj(id -> "item-" + id * 7919 % 10007 + " blue").toList();

  private static volatile long sent;
  private static boolean mended;

  private HighCpu() {}

  public static void main(String[] arguments) {
    mended = List.of(arguments).contains("mended");
    AtomicInteger serial = new AtomicInteger();
    ScheduledExecutorService http =
        Executors.newScheduledThreadPool(4, job -> new Thread(job, "http-" + serial.addAndGet(1)));
    http.scheduleAtFixedRate(HighCpu::search, 0, 20, TimeUnit.MILLISECONDS);
    Executors.newSingleThreadScheduledExecutor(job -> new Thread(job, "backup"))
        .scheduleAtFixedRate(HighCpu::backUp, 0, 4, TimeUnit.SECONDS);
    System.out.println("process " + ProcessHandle.current().pid());
  }

  private static void search() {
    StringBuilder page = new StringBuilder();
    for (String item : CATALOG) {
      if (mended ? item.startsWith("item-1") : isOnSale(item)) {
        page.append("<li>").append(item);
      }
    }
    sent += compress(page.toString(), Deflater.BEST_SPEED);
  }

  private static boolean isOnSale(String item) {
    return item.matches("(?i)item-1[0-9]{0,4} (red|green|blue|black|white|yellow|[a-z]+ish)");
  }

  private static void backUp() {
    sent += compress(String.join("\n", CATALOG).repeat(30), Deflater.BEST_COMPRESSION);
  }

  private static int compress(String text, int level) {
    Deflater deflater = new Deflater(level);
    deflater.setInput(text.getBytes(StandardCharsets.UTF_8));
    deflater.finish();
    int size = deflater.deflate(new byte[text.length()]);
    deflater.end();
    return size;
  }
}
