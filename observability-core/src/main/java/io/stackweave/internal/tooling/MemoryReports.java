package io.stackweave.internal.tooling;

import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.internal.host.room.Needs;
import io.stackweave.internal.resident.Accountant;
import io.stackweave.internal.resident.account.MemoryAccount;
import io.stackweave.internal.resident.report.AccountFormat;
import io.stackweave.internal.spi.MemoryReporter;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Accounts for the resident memory of the JVM that it runs in. */
public final class MemoryReports implements MemoryReporter<Stackweave> {
  /** The caller's thread is one of the application's. */
  private static final Duration LONGEST = Duration.ofMinutes(10);

  @Override
  public String report(Stackweave stackweave, Duration duration, String format) {
    AccountFormat chosen = AccountFormat.of(format);
    if (duration.isNegative() || duration.compareTo(LONGEST) > 0) {
      throw new IllegalArgumentException(
          "The duration must be from 0 to 10 minutes; the command line's memory allows more");
    }
    if (!stackweave.available()) {
      throw new IllegalStateException(stackweave.status());
    }
    Needs.ACCOUNTING.require();
    // The probe is loaded, so no setting matters.
    try (Accountant accountant = Accountant.ofThisProcess(Settings.empty())) {
      MemoryAccount before = takeInTurn(accountant);
      if (duration.isZero()) {
        return chosen.write(before);
      }
      TimeUnit.NANOSECONDS.sleep(duration.toNanos());
      return chosen.write(takeInTurn(accountant).since(before));
    } catch (IOException | InterruptedException e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw new IllegalStateException("There is no account of memory: " + e.getMessage(), e);
    }
  }

  /** Many requests at once take no more heap or CPU than one. */
  private static synchronized MemoryAccount takeInTurn(Accountant accountant) throws IOException {
    Needs.ACCOUNTING.require();
    return accountant.take();
  }
}
