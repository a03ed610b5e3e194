/** The one list of processors. */
@NullMarked
package io.stackweave.internal.arch.all;

import org.jspecify.annotations.NullMarked;
