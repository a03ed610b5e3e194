package io.stackweave.otel.internal.delivery;

import io.stackweave.ExportStatus.Cause;
import io.stackweave.internal.bridge.HostRoom;
import io.stackweave.internal.bridge.OtlpProfile;
import io.stackweave.otel.internal.config.ExportSettings;
import io.stackweave.otel.internal.config.ProfileResource;
import io.stackweave.otel.internal.delivery.Outbox.Problem;
import io.stackweave.otel.internal.transport.Outcome;
import io.stackweave.otel.internal.transport.Outcome.Verdict;
import io.stackweave.otel.internal.transport.Transport;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Sends one profile at a time, as requests that are paced and retried. For the exporter's thread.
 * An {@link InterruptedException} means that it has given up, because the outbox is closing.
 */
final class Delivery implements AutoCloseable {
  private static final long FIRST_BACKOFF_MILLIS = 500;
  private static final long MAX_BACKOFF_MILLIS = 8_000;

  /** For a heap that has no room for a full one. */
  private static final int SMALL_REQUEST_BYTES = 128 << 10;

  // What loading the HTTP client takes, with TLS.
  private static final long CLIENT_HEAP = 3 << 20;
  private static final long CLIENT_METASPACE = 8 << 20;

  private final ExportSettings settings;
  private final ProfileResource resource;
  private final Outbox outbox;
  private final StoreLedger ledger;
  private final Troubles troubles;
  private final Transport transport;
  private volatile List<String> leftOut = List.of();
  private boolean clientLoaded;
  private long nextRequestNanos = System.nanoTime();

  Delivery(
      ExportSettings settings,
      ProfileResource resource,
      Outbox outbox,
      StoreLedger ledger,
      Troubles troubles) {
    this.settings = settings;
    this.resource = resource;
    this.outbox = outbox;
    this.ledger = ledger;
    this.troubles = troubles;
    transport = new Transport(settings.destination());
  }

  /** For any thread: the resource attributes that the latest profile had no room for. */
  List<String> leftOut() {
    return leftOut;
  }

  /** Returns null if all of it was accepted. */
  @Nullable Problem send(OtlpProfile profile) throws InterruptedException {
    int requestBytes =
        HostRoom.hasHeap(profile.heapNeeded(OtlpProfile.FULL_REQUEST_BYTES))
            ? OtlpProfile.FULL_REQUEST_BYTES
            : SMALL_REQUEST_BYTES;
    Problem lack = awaitRoom(profile.heapNeeded(requestBytes));
    if (lack != null) {
      return lack;
    }
    ProfileResource.Fitted fitted = resource.fit(profile.process(), settings);
    leftOut = fitted.leftOut();
    OtlpProfile.Requests requests =
        profile.requests(
            new OtlpProfile.Layout(
                fitted.attributes(),
                fitted.leftOut().size(),
                settings.resourceOnSamples(),
                settings.threadAttributes(),
                requestBytes,
                wanted -> ledger.freeTime(profile, wanted)));
    Problem first = null;
    while (requests.hasNext() && (first == null || outbox.overflow() == null)) {
      Problem problem = send(requests.next());
      first = first == null ? problem : first;
      pace(requests.storedBytes());
      lack = requests.hasNext() ? awaitRoom(profile.heapNeeded(requestBytes)) : null;
      if (lack != null) {
        return lack;
      }
    }
    return first;
  }

  /** It can still send afterwards, on a new connection. */
  @Override
  public void close() {
    transport.close();
  }

  /** Returns null once there is room, or the shortage if it cannot wait any longer. */
  private @Nullable Problem awaitRoom(long heapBytes) throws InterruptedException {
    for (int attempt = 0; ; attempt++) {
      Optional<String> lack =
          clientLoaded
              ? HostRoom.lack("Sending a profile", heapBytes, 0)
              : HostRoom.lack(
                  "Sending the first profile", heapBytes + CLIENT_HEAP, CLIENT_METASPACE);
      if (lack.isEmpty()) {
        return null;
      }
      troubles.report(Cause.LOW_MEMORY, lack.get());
      if (outbox.closing() || outbox.overflow() != null) {
        return new Problem(Cause.LOW_MEMORY, lack.get());
      }
      backOff(attempt);
    }
  }

  private @Nullable Problem send(byte[] request) throws InterruptedException {
    outbox.sleepUntil(nextRequestNanos);
    for (int attempt = 0; ; attempt++) {
      boolean lastChance = outbox.closing();
      Outcome outcome = transport.send(request);
      clientLoaded = true;
      Cause cause =
          switch (outcome.verdict()) {
            case ACCEPTED -> Cause.NONE;
            case RETRY -> Cause.UNAVAILABLE;
            case REFUSED -> Cause.REJECTED;
          };
      troubles.report(cause, outcome.problem());
      if (outcome.verdict() != Verdict.RETRY) {
        return cause == Cause.NONE ? null : new Problem(cause, outcome.problem());
      }
      Duration asked = outcome.retryAfter();
      if (asked != null) {
        long least = TimeUnit.MILLISECONDS.toNanos(FIRST_BACKOFF_MILLIS);
        outbox.sleepUntil(System.nanoTime() + Math.max(asked.toNanos(), least));
      } else if (lastChance) {
        throw new InterruptedException("A collector that is down must not hold up the JVM's exit");
      } else {
        backOff(attempt);
      }
      if (outbox.overflow() != null) {
        // Or one request that a proxy always cuts off would hold up all the others for good.
        return outbox.overflow();
      }
    }
  }

  /** The jitter keeps a fleet from coming back all at once. */
  private void backOff(int attempt) throws InterruptedException {
    long most = Math.min(MAX_BACKOFF_MILLIS, FIRST_BACKOFF_MILLIS << Math.min(attempt, 8));
    outbox.pause(Duration.ofMillis(ThreadLocalRandom.current().nextLong(most / 2, most)));
  }

  /** From the answer on, since a store may count the request as late as that. */
  private void pace(long storedBytes) {
    long rate = settings.bytesPerSecond();
    nextRequestNanos =
        System.nanoTime() + (rate == 0 ? 0 : TimeUnit.SECONDS.toNanos(storedBytes) / rate);
  }
}
