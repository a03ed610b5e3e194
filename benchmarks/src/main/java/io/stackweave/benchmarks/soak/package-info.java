/** The soak: long, dense sampling of JVMs that do everything a profiler fears. */
@NullMarked
package io.stackweave.benchmarks.soak;

import org.jspecify.annotations.NullMarked;
