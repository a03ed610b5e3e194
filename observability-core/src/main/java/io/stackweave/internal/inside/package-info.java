/** This process, made ready to be sampled by the probe. */
@NullMarked
package io.stackweave.internal.inside;

import org.jspecify.annotations.NullMarked;
