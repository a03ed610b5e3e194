package io.stackweave.agent.service;

import io.stackweave.Event;
import io.stackweave.Unit;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Shop;

/** For each event: a load, the method that it must show up in, and the shop's own count of it. */
enum Scene {
  SNAPSHOT(Event.SNAPSHOT, "Orders.reserve", "lent", 0, 0, "/truth"),
  CPU(Event.CPU, "Pricing.quote", "cpuNanos", 10, 2, "/price?millis=150"),
  WALL(Event.WALL, "Warehouse.ask", "nanos", 20, 3, "/stock?millis=300"),
  LOCK(Event.LOCK, "Ledger.post", "blockedNanos", 10, 4, "/ledger?millis=80"),
  ALLOC(Event.ALLOC, "Catalog.render", "allocatedBytes", 64, 2, "/catalog?items=12000"),
  LIVE(Event.LIVE, "Visits.remember", "keptBytes", 32, 2, "/visit?kilobytes=5000"),
  // Blocks of this size are mapped anew each time, so the process grows by each.
  NATIVE_ALLOC(
      Event.NATIVE_ALLOC, "Uploads.keep", "nativeBytes", 256, 1, "/upload/leak?kilobytes=40000"),
  NATIVE_LIVE(
      Event.NATIVE_LIVE, "Uploads.keep", "nativeBytes", 256, 1, "/upload/leak?kilobytes=40000"),
  THREAD_LIVE(Event.THREAD_LIVE, "Reports.start", "threads", 0, 2, "/report/leak-threads"),
  FD_LIVE(Event.FD_LIVE, "Reports.open", "descriptors", 0, 2, "/report/leak-files");

  final Event event;
  private final String method;
  private final String quantity;

  /** In milliseconds, or for memory in kilobytes. */
  private final int interval;

  private final int clients;
  private final String path;

  Scene(Event event, String method, String quantity, int interval, int clients, String path) {
    this.event = event;
    this.method = method;
    this.quantity = quantity;
    this.interval = interval;
    this.clients = clients;
    this.path = path;
  }

  /** From JDK 24 on, Netty calls malloc by its address, and so its buffers have no stack. */
  String frame(Jdk jdk) {
    return jdk.feature() >= 24 && quantity.equals("nativeBytes")
        ? "[gap: not sampled]"
        : "shop." + method;
  }

  String interval() {
    if (interval == 0) {
      return "";
    }
    return interval + (event.unit() == Unit.BYTES ? "KB" : "ms");
  }

  /** Turns a format's nanoseconds into what the event counts. */
  long fromNanos(long nanos) {
    return event.unit() == Unit.INTERVALS ? nanos / (interval * 1_000_000L) : nanos;
  }

  /** Runs the load, and returns the true amount in the event's unit. A dump's is always there. */
  long play(Shop shop) {
    long before = event == Event.SNAPSHOT ? 0 : shop.truth(method, quantity);
    shop.drive(clients, 2, path);
    return fromNanos(shop.truth(method, quantity) - before);
  }
}
