package io.stackweave.testing.incidents;

import io.stackweave.testing.Jdk;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How to stage one JVM, and what is wrong with it.
 *
 * @param troubles those that have no other as their cause, so any may come first; none if healthy
 * @param rivals how many busy processes share its one core
 * @param settling how long its traffic runs before anyone looks
 * @param leastJdk the first release on which it can be staged
 */
public record Incident(
    String name,
    Host host,
    List<Trouble> troubles,
    List<Traffic> traffic,
    List<String> flags,
    int rivals,
    Duration settling,
    int leastJdk) {

  /** What runs the services. */
  public enum Host {
    /** The whole shop, with Spring Boot. */
    SHOP,
    /** Tomcat alone. */
    KIOSK,
    /** No server: the main thread runs the first service. */
    JOB,
    /** A job that crashes. What is looked at is its {@code hs_err} file. */
    CRASHED_JOB
  }

  /**
   * A kind of finding, and where it lies.
   *
   * @param planted methods or static fields, of which a finding must name one; none for a trouble
   *     that lies in no code
   */
  public record Trouble(String kind, List<String> planted) {
    @Override
    public String toString() {
      return kind + (planted.isEmpty() ? "" : " in " + String.join(" or ", planted));
    }
  }

  /**
   * Clients that each ask, wait for the answer, and pause.
   *
   * @param service as in {@code sales.Coupons/validate}, or a route that begins with a slash
   */
  public record Traffic(String service, int clients, int pauseMillis) {}

  static Incident incident(String name, Host host) {
    Incident bare =
        new Incident(name, host, List.of(), List.of(), List.of(), 0, Duration.ofSeconds(6), 17);
    // A server also has ordinary customers.
    return host == Host.SHOP || host == Host.KIOSK ? bare.asking("front.Pages/show", 2, 100) : bare;
  }

  public boolean isHealthy() {
    return troubles.isEmpty();
  }

  /** Empty if it can be staged. */
  public Optional<String> whyNotOn(Jdk jdk) {
    return jdk.feature() < leastJdk ? Optional.of("needs JDK " + leastJdk) : Optional.empty();
  }

  Incident has(String kind, String... planted) {
    List<Trouble> all = plus(troubles, List.of(new Trouble(kind, List.of(planted))));
    return new Incident(name, host, all, traffic, flags, rivals, settling, leastJdk);
  }

  Incident asking(String service, int clients, int pauseMillis) {
    List<Traffic> all = plus(traffic, List.of(new Traffic(service, clients, pauseMillis)));
    return new Incident(name, host, troubles, all, flags, rivals, settling, leastJdk);
  }

  Incident running(String service) {
    return asking(service, 0, 0);
  }

  Incident withoutTraffic() {
    return new Incident(name, host, troubles, List.of(), flags, rivals, settling, leastJdk);
  }

  Incident with(String... jvmFlags) {
    List<String> all = plus(flags, List.of(jvmFlags));
    return new Incident(name, host, troubles, traffic, all, rivals, settling, leastJdk);
  }

  Incident against(int processes) {
    return new Incident(name, host, troubles, traffic, flags, processes, settling, leastJdk);
  }

  /** The same, looked at after so many seconds. */
  public Incident after(int seconds) {
    return new Incident(
        name, host, troubles, traffic, flags, rivals, Duration.ofSeconds(seconds), leastJdk);
  }

  Incident since(int jdk) {
    return new Incident(name, host, troubles, traffic, flags, rivals, settling, jdk);
  }

  private static <T> List<T> plus(List<T> some, List<T> more) {
    return Stream.concat(some.stream(), more.stream()).toList();
  }
}
