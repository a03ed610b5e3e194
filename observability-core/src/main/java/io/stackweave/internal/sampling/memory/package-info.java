/** Where the memory events' samples come from, how they are followed, and what checks their sum. */
@NullMarked
package io.stackweave.internal.sampling.memory;

import org.jspecify.annotations.NullMarked;
