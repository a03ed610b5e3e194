/** Reads executors' queues from the heap. It takes no lock, and runs no code of the application. */
@NullMarked
package io.stackweave.internal.queues;

import org.jspecify.annotations.NullMarked;
