/** Reads Micrometer's meters without changing them. Not public API. */
@NullMarked
package io.stackweave.jmx.internal.meters;

import org.jspecify.annotations.NullMarked;
