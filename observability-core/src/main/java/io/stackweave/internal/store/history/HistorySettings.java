package io.stackweave.internal.store.history;

import java.nio.file.Path;
import java.time.Duration;

/**
 * What the settings say of history on disk.
 *
 * @param waitingBytes the heap for periods that wait for a slow disk
 * @param prefix what the user writes before a setting's name, for advice
 */
public record HistorySettings(
    Path folder, long sizeBytes, Duration retention, long waitingBytes, String prefix) {
  public static final String FOLDER = "continuous.history-dir";
  public static final String SIZE = "continuous.history-size";
}
