package io.stackweave.internal.definitions;

import io.stackweave.Event;

/**
 * What caused the samples. It gives a sample's weight its unit.
 *
 * @param periodNanos the time that a weight of 1 stands for; 0 for a snapshot, whose weights count
 *     threads
 */
public record InterruptGenerator(Event event, long periodNanos) {}
