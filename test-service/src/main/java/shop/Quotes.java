package shop;

import java.util.concurrent.atomic.AtomicLong;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** A request of two calls. The healthy one takes more time in all, and the other has a tail. */
@RestController
class Quotes {
  private final AtomicLong calls = new AtomicLong();

  @GetMapping("/quote")
  long quote(
      @RequestParam(defaultValue = "100") int every, @RequestParam(defaultValue = "800") int millis)
      throws Exception {
    long call = calls.incrementAndGet();
    Truth.measure("Quotes.rate", Quotes::rate);
    boolean slow = call % every == 0;
    Truth.measure(slow ? "Quotes.slowTax" : "Quotes.tax", () -> tax(slow ? millis : 2));
    return call;
  }

  private static int rate() throws InterruptedException {
    Thread.sleep(30);
    return 30;
  }

  private static int tax(int millis) throws InterruptedException {
    Thread.sleep(millis);
    return millis;
  }
}
