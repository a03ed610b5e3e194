/** HotSpot's description of itself, and what each release changes in it. */
@NullMarked
package io.stackweave.internal.hotspot.tables;

import org.jspecify.annotations.NullMarked;
