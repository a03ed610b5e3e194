/**
 * Drives the probe and reads its ring. Each event has a source here, listed in {@code
 * EventSources}.
 */
@NullMarked
package io.stackweave.internal.sampling;

import org.jspecify.annotations.NullMarked;
