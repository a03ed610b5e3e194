/** The bounded queue of profiles, and the thread that empties it. */
@NullMarked
package io.stackweave.otel.internal.delivery;

import org.jspecify.annotations.NullMarked;
