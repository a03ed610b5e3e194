/** Typed views of what a recording keeps in the properties of its header and its threads. */
@NullMarked
package io.stackweave.internal.definitions.properties;

import org.jspecify.annotations.NullMarked;
