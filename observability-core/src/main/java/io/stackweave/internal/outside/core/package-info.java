/** A dead process, from its core file and its libraries. */
@NullMarked
package io.stackweave.internal.outside.core;

import org.jspecify.annotations.NullMarked;
