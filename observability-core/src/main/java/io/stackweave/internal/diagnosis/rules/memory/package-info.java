/** Rules for the heap, classes and native memory. */
@NullMarked
package io.stackweave.internal.diagnosis.rules.memory;

import org.jspecify.annotations.NullMarked;
