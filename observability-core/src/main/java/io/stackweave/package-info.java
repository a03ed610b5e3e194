/** The Java API. Start at {@link io.stackweave.Stackweave}. */
@NullMarked
package io.stackweave;

import org.jspecify.annotations.NullMarked;
