/** Reads HotSpot's own tables: where its fields lie, its code cache, its methods and its stubs. */
@NullMarked
package io.stackweave.internal.hotspot;

import org.jspecify.annotations.NullMarked;
