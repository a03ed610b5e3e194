/** Java objects by their addresses, under each collector. */
@NullMarked
package io.stackweave.internal.hotspot.heap;

import org.jspecify.annotations.NullMarked;
