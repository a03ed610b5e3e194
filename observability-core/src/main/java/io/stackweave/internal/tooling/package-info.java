/** The public walker, and the targets that it opens. */
@NullMarked
package io.stackweave.internal.tooling;

import org.jspecify.annotations.NullMarked;
