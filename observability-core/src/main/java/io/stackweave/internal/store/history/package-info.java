/** Continuous mode's periods on disk, and their joining into one recording. */
@NullMarked
package io.stackweave.internal.store.history;

import org.jspecify.annotations.NullMarked;
