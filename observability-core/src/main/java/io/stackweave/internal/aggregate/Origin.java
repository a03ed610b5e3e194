package io.stackweave.internal.aggregate;

/** The process that samples come from. */
public record Origin(String host, long pid, String vm) {}
