/**
 * Which lock a thread waits for, who holds it, and the graph of those waits. It serves the dump in
 * the application, the dump from outside and the lock profile. docs/internals/locks.md has the
 * method.
 */
@NullMarked
package io.stackweave.internal.locks;

import org.jspecify.annotations.NullMarked;
