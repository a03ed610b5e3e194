/**
 * Stackweave beside async-profiler, JFR and the JDK's dumps. The tools alternate in one JVM, and
 * only ratios count.
 */
@NullMarked
package io.stackweave.benchmarks.peers;

import org.jspecify.annotations.NullMarked;
