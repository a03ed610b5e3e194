/**
 * Flight Recorder's file format, read by the names that each chunk declares. No library serves: the
 * JDK's parser refuses unfinished chunks and empty pools, and mixes up the constants of joined
 * files. Mission Control's holds every event in the heap. async-profiler's reads fields by
 * position, and drops periods, the marks of cut stacks, and which event a setting is for.
 */
@NullMarked
package io.stackweave.agent.internal.input.jfr.parser;

import org.jspecify.annotations.NullMarked;
