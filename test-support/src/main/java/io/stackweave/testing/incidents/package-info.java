/**
 * Staged troubles and healthy JVMs, by which {@code diagnose} is scored. The labels are
 * model-labelled.
 */
@NullMarked
package io.stackweave.testing.incidents;

import org.jspecify.annotations.NullMarked;
