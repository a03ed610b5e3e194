package io.stackweave.internal.store.history;

import io.stackweave.Event;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One period of one event, as a zipped OTF2 archive named like {@code
 * 20260131-120010.250-cpu.otf2.zip}. The name tells when it ended, so that nobody need open a file
 * to choose or to delete it.
 *
 * @param draft whether it is still being written, or its JVM died meanwhile
 */
record PeriodFile(Path path, Instant end, String event, boolean draft) {
  static final Comparator<PeriodFile> OLDEST_FIRST = Comparator.comparing(PeriodFile::end);

  private static final String DRAFT = ".part";
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuuMMdd-HHmmss.SSS", Locale.ROOT).withZone(ZoneOffset.UTC);
  private static final Pattern NAME =
      Pattern.compile("(\\d{8}-\\d{6}\\.\\d{3})-([a-z-]+)\\.otf2\\.zip(\\.part)?");

  static PeriodFile in(Path run, Instant end, Event event) {
    Path path = run.resolve(TIME.format(end) + "-" + event + ".otf2.zip");
    return new PeriodFile(path, end, event.toString(), false);
  }

  /** Empty for a file that is not ours. */
  static Optional<PeriodFile> at(Path path) {
    Matcher name = NAME.matcher(path.getFileName().toString());
    try {
      return name.matches()
          ? Optional.of(
              new PeriodFile(
                  path,
                  TIME.parse(name.group(1), Instant::from),
                  name.group(2),
                  name.group(3) != null))
          : Optional.empty();
    } catch (DateTimeException noSuchTime) {
      return Optional.empty();
    }
  }

  Path draftPath() {
    return path.resolveSibling(path.getFileName() + DRAFT);
  }
}
