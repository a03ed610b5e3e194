package io.stackweave.testing.incidents;

import static io.stackweave.testing.incidents.Incident.Host.JOB;
import static io.stackweave.testing.incidents.Incident.Host.KIOSK;
import static io.stackweave.testing.incidents.Incident.Host.SHOP;
import static io.stackweave.testing.incidents.Incident.incident;

import java.util.List;

/** JVMs that deserve no warning, though most look like some trouble at a glance. */
final class HealthyJvms {
  static final List<Incident> ALL =
      List.of(
          incident("idle-shop", SHOP).withoutTraffic(),
          incident("busy-shop", SHOP)
              .asking("/order", 2, 60)
              .asking("/catalog?items=200", 1, 80)
              .asking("/stock?millis=5", 2, 80)
              .asking("/upload?kilobytes=64", 1, 150)
              .asking("/ledger?millis=1", 2, 150)
              .after(15),
          incident("warming-shop", SHOP).asking("/order", 2, 20).asking("/catalog", 1, 50).after(0),
          incident("idle-consumers", JOB).running("front.Inbox/run"),
          incident("batch-job", JOB).running("front.Nightly/run"),
          incident("filling-pool", JOB).running("front.Digests/trickle"),
          incident("bursts", JOB).running("front.Digests/burst"),
          incident("full-cache", KIOSK).asking("front.Previews/show", 2, 50),
          incident("prompt-partner", KIOSK).asking("front.Stock/check", 6, 100),
          incident("brief-threads-and-files", KIOSK).asking("front.Stock/count", 2, 120),
          incident("large-steady-heap", KIOSK).asking("front.Atlas/route", 2, 30));

  private HealthyJvms() {}
}
