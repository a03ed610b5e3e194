/** What holds the Java heap: from a source of objects to a recording of the event retained. */
@NullMarked
package io.stackweave.internal.heap;

import org.jspecify.annotations.NullMarked;
