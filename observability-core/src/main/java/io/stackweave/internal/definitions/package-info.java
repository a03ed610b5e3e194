/**
 * A capture in OTF2's model: definitions, and timestamped samples that refer to them. Every output
 * is written from a {@link io.stackweave.internal.definitions.Recording}. Unknown text is empty.
 */
@NullMarked
package io.stackweave.internal.definitions;

import org.jspecify.annotations.NullMarked;
