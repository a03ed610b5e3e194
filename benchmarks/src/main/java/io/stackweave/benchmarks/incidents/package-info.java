/**
 * Scores {@code diagnose} and its peer on the staged incidents. {@code scripts/incidents} runs it.
 */
@NullMarked
package io.stackweave.benchmarks.incidents;

import org.jspecify.annotations.NullMarked;
