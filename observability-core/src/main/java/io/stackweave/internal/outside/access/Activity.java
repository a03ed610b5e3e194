package io.stackweave.internal.outside.access;

/**
 * How much a thread has run. Between two equal readings it slept, or was running all along.
 *
 * @param cpuNanos -1 if unknown
 * @param turns how often it has been given a core
 */
public record Activity(long cpuNanos, long turns) {}
