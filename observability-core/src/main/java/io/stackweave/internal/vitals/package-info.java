/** A JVM's vital signs: its pauses, and the counters that it and the kernel keep. */
@NullMarked
package io.stackweave.internal.vitals;

import org.jspecify.annotations.NullMarked;
