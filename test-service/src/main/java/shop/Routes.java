package shop;

import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** One route for each kind of work. */
@RestController
class Routes {
  private final Orders orders;
  private final Warehouse warehouse;

  Routes(Orders orders, Warehouse warehouse) {
    this.orders = orders;
    this.warehouse = warehouse;
  }

  @GetMapping("/price")
  long price(@RequestParam(defaultValue = "20") int millis) throws Exception {
    return Truth.measure("Pricing.quote", () -> Pricing.quote(millis));
  }

  @GetMapping("/stock")
  int stock(@RequestParam(defaultValue = "50") int millis) throws Exception {
    return Truth.measure("Warehouse.ask", () -> warehouse.ask(millis));
  }

  @GetMapping("/order")
  Orders.Order order() throws Exception {
    return Truth.measure("Orders.place", orders::place);
  }

  @GetMapping("/order/slow")
  int slowOrder(@RequestParam(defaultValue = "50") int millis) throws Exception {
    return Truth.measure("Orders.reserve", () -> orders.reserve(millis));
  }

  @GetMapping("/order/leak")
  int leakConnection() throws Exception {
    return Truth.measure("Orders.audit", orders::audit);
  }

  @GetMapping("/catalog")
  int catalog(@RequestParam(defaultValue = "2000") int items) throws Exception {
    return Truth.measure("Catalog.render", () -> Catalog.render(items));
  }

  @GetMapping("/visit")
  int visit(@RequestParam(defaultValue = "256") int kilobytes) throws Exception {
    return Truth.measure("Visits.remember", () -> Visits.remember(kilobytes));
  }

  @GetMapping("/archive")
  int archive(@RequestParam(defaultValue = "9") int level) throws Exception {
    return Truth.measure("Archive.compress", () -> Archive.compress(level));
  }

  @GetMapping("/archive/leak")
  int leakCompressor() throws Exception {
    return Truth.measure("Archive.export", Archive::export);
  }

  @GetMapping("/upload")
  int upload(@RequestParam(defaultValue = "256") int kilobytes) throws Exception {
    return Truth.measure("Uploads.scan", () -> Uploads.scan(kilobytes));
  }

  @GetMapping("/upload/leak")
  int leakBuffer(@RequestParam(defaultValue = "256") int kilobytes) throws Exception {
    return Truth.measure("Uploads.keep", () -> Uploads.keep(kilobytes));
  }

  @GetMapping("/ledger")
  long ledger(@RequestParam(defaultValue = "20") int millis) throws Exception {
    return Truth.measure("Ledger.post", () -> Ledger.post(millis));
  }

  @GetMapping("/till")
  long till(@RequestParam(defaultValue = "20") int millis) throws Exception {
    return Truth.measure("Till.pay", () -> Till.pay(millis));
  }

  /** Lets go of the memory that has leaked. */
  @GetMapping("/forget")
  void forget() {
    Visits.forget();
    Uploads.forget();
    Archive.forget();
  }

  @GetMapping("/truth")
  Map<String, Map<String, LongAdder>> truth() {
    return Truth.totals();
  }
}
