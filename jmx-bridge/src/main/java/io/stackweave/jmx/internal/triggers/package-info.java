/** Rules on meters, and the captures that they take. Not public API. */
@NullMarked
package io.stackweave.jmx.internal.triggers;

import org.jspecify.annotations.NullMarked;
