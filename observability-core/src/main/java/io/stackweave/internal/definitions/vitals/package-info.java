/** A JVM's vital signs in a recording: marks and counters. */
@NullMarked
package io.stackweave.internal.definitions.vitals;

import org.jspecify.annotations.NullMarked;
