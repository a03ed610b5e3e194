/** One source for each event of a profile. */
@NullMarked
package io.stackweave.internal.sampling.events;

import org.jspecify.annotations.NullMarked;
