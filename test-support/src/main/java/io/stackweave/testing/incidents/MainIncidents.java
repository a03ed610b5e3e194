package io.stackweave.testing.incidents;

import static io.stackweave.testing.incidents.Incident.Host.CRASHED_JOB;
import static io.stackweave.testing.incidents.Incident.Host.KIOSK;
import static io.stackweave.testing.incidents.Incident.Host.SHOP;
import static io.stackweave.testing.incidents.Incident.incident;

import java.util.List;

/** The incidents that the rules may be tried on while they are written. */
final class MainIncidents {
  static final List<Incident> ALL =
      List.of(
          incident("coupons", SHOP)
              .asking("sales.Coupons/validate", 2, 0)
              .has("hot-code", "Coupons.validate"),
          incident("quantities", SHOP)
              .asking("sales.Quantities/sum", 2, 15)
              .has("exception-storm", "Quantities.read"),
          // The flags bring about in a second what takes a JVM 200 recompilations of one method.
          incident("discounts", KIOSK)
              .with("-XX:PerMethodRecompilationCutoff=4", "-XX:CompileCommand=quiet")
              .with("-XX:CompileCommand=dontinline,shop.sales.Discounts::rate")
              .with("-XX:CompileCommand=BackgroundCompilation,shop.sales.Discounts::rate,false")
              .asking("sales.Discounts/apply", 1, 10)
              .has("deoptimization-storm", "Discounts.rate"),
          incident("pages", KIOSK)
              .with("-XX:ReservedCodeCacheSize=3500k", "-XX:-UseCodeCacheFlushing")
              .asking("front.Pages/show", 2, 20)
              .has("code-cache-full"),
          incident("receipts", KIOSK)
              .against(3)
              .asking("office.Receipts/sign", 3, 30)
              .has("cpu-starved"),
          incident("statements", KIOSK)
              .with("-XX:+UseSerialGC", "-Xms160m", "-Xmx160m", "-Xmn12m")
              .asking("office.Statements/render", 1, 30)
              .has("gc-pressure", "Statements.render"),
          incident("baskets", SHOP)
              .asking("sales.Baskets/open", 2, 70)
              .has("heap-leak", "Baskets.BY_VISITOR", "Baskets.open"),
          incident("places", KIOSK)
              .with("-XX:+UseSerialGC", "-Xms128m", "-Xmx128m")
              .asking("sales.Places/find", 2, 50)
              .has("heap-full", "Places.BY_POSTCODE", "Places.load"),
          incident("templates", KIOSK)
              .asking("office.Templates/compile", 2, 80)
              .has("class-leak", "Templates.compile"),
          incident("backups", SHOP)
              .asking("office.Backups/pack", 1, 250)
              .has("native-leak", "Backups.pack"),
          incident("thumbnails", KIOSK)
              .with("-XX:MaxDirectMemorySize=1g")
              .asking("office.Thumbnails/scale", 2, 100)
              .has("native-leak", "Thumbnails.scale", "Thumbnails.SPARE"),
          incident("index", KIOSK).asking("office.Index/search", 1, 100).has("allocator-retention"),
          incident("invoices", SHOP)
              .asking("sales.Invoices/number", 12, 20)
              .has("lock-contention", "Invoices.number"),
          incident("stamps", KIOSK)
              .asking("office.Stamps/take", 6, 50)
              .has("lock-contention", "Stamps.take"),
          incident("badges", KIOSK)
              .asking("office.Badges/issue", 1, 5)
              .has("blocked-event-loop", "Badges.check"),
          incident("reservations", SHOP)
              .asking("sales.Reservations/hold", 16, 20)
              .has("pool-exhausted", "Reservations.hold"),
          incident("refunds", KIOSK)
              .asking("sales.Refunds/issue", 8, 50)
              .has("pool-exhausted", "Refunds.issue"),
          incident("mailer", KIOSK)
              .asking("office.Mailer/send", 2, 100)
              .has("queue-backlog", "Mailer.deliver", "Mailer.send"),
          incident("shipping", SHOP)
              .asking("sales.Shipping/quote", 12, 50)
              .has("slow-downstream", "Shipping.quote"),
          incident("payments", KIOSK)
              .asking("sales.Payments/confirm", 9, 50)
              .has("stuck-threads", "Payments.confirm"),
          incident("audit", KIOSK)
              .since(21)
              .with("-Dshop.virtual=true", "-Djdk.pollerMode=1")
              .asking("sales.Audit/record", 32, 20)
              .has("pinned-threads", "Audit.send", "Audit.record"),
          incident("exports", SHOP)
              .asking("office.Exports/start", 1, 150)
              .has("thread-leak", "Exports.start"),
          incident("attachments", KIOSK)
              .asking("office.Attachments/count", 1, 80)
              .has("descriptor-leak", "Attachments.count"),
          incident("accounts", KIOSK)
              .asking("sales.Accounts/transfer", 6, 20)
              .has("deadlock", "Accounts.transfer"),
          incident("forecast", KIOSK)
              .with("-XX:+UseParallelGC", "-Xmn16m")
              .asking("office.Forecast/run", 1, 600)
              .asking("front.Atlas/route", 2, 5)
              .has("safepoint-stall", "Forecast.simulate"),
          incident("journal", CRASHED_JOB)
              .running("office.Journal/append")
              .has("crash", "Journal.append"),
          incident("exports-and-shipping", KIOSK)
              .asking("office.Exports/start", 1, 150)
              .asking("sales.Shipping/quote", 10, 50)
              .has("thread-leak", "Exports.start")
              .has("slow-downstream", "Shipping.quote"),
          // The collections that the leak brings are its symptom, and must not come first.
          incident("baskets-and-statements", KIOSK)
              .with("-XX:+UseSerialGC", "-Xms256m", "-Xmn24m", "-Dshop.visitors=52")
              .asking("sales.Baskets/open", 1, 70)
              .asking("office.Statements/render", 1, 700)
              .has("heap-leak", "Baskets.BY_VISITOR", "Baskets.open"));

  private MainIncidents() {}
}
