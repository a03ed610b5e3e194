/** The VM's list of threads, and their objects in the heap. */
@NullMarked
package io.stackweave.internal.hotspot.threads;

import org.jspecify.annotations.NullMarked;
