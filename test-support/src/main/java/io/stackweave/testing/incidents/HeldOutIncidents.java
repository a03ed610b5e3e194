package io.stackweave.testing.incidents;

import static io.stackweave.testing.incidents.Incident.Host.KIOSK;
import static io.stackweave.testing.incidents.Incident.Host.SHOP;
import static io.stackweave.testing.incidents.Incident.incident;

import java.util.List;

/** Other ways into the same kinds of trouble, written after the rules and without sight of them. */
final class HeldOutIncidents {
  static final List<Incident> ALL =
      List.of(
          incident("manifests", SHOP)
              .asking("depot.Manifests/merge", 2, 0)
              .has("hot-code", "Manifests.merge"),
          incident("scans", KIOSK)
              .asking("depot.Scans/receive", 2, 8)
              .has("exception-storm", "Scans.decode"),
          incident("tours", KIOSK)
              .with("-Xms256m")
              .asking("depot.Tours/plan", 1, 150)
              .has("gc-pressure", "Tours.plan"),
          incident("trails", SHOP)
              .with("-XX:+UseParallelGC", "-Xms256m", "-Xmn32m")
              .asking("depot.Trails/note", 2, 70)
              .has("heap-leak", "Trails.note", "Trails.STEPS"),
          incident("frames", KIOSK)
              .with("-XX:MaxDirectMemorySize=1g")
              .asking("depot.Frames/encode", 2, 120)
              .has("native-leak", "Frames.encode"),
          incident("couriers", KIOSK)
              .asking("depot.Couriers/load", 1, 100)
              .has("class-leak", "Couriers.load"),
          incident("tariffs", SHOP)
              .asking("depot.Tariffs/read", 12, 30)
              .asking("depot.Tariffs/reload", 1, 30)
              .has("lock-contention", "Tariffs.reload"),
          incident("labels", KIOSK)
              .asking("depot.Labels/print", 15, 30)
              .has("pool-exhausted", "Labels.print"),
          incident("tracking", SHOP)
              .asking("depot.Tracking/update", 2, 100)
              .has("queue-backlog", "Tracking.store", "Tracking.update"),
          incident("customs", KIOSK)
              .asking("depot.Customs/declare", 10, 50)
              .has("slow-downstream", "Customs.declare"),
          incident("bookings", SHOP)
              .asking("depot.Bookings/book", 7, 50)
              .has("stuck-threads", "Bookings.book"),
          incident("gates", KIOSK)
              .asking("depot.Gates/ping", 2, 90)
              .after(10)
              .has("descriptor-leak", "Gates.ping"),
          incident("shelves", KIOSK)
              .asking("depot.Shelves/pick", 3, 20)
              .asking("depot.Shelves/restock", 2, 20)
              .has("deadlock", "Shelves.pick", "Shelves.restock"),
          incident("reminders-and-currencies", KIOSK)
              .asking("depot.Reminders/set", 1, 150)
              .asking("depot.Currencies/convert", 10, 20)
              .has("thread-leak", "Reminders.set")
              .has("lock-contention", "Currencies.fetch", "Currencies.convert"));

  private HeldOutIncidents() {}
}
