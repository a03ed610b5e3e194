/** A service with two planted leaks, for the guides on growing memory. */
@NullMarked
package io.stackweave.examples.leaks;

import org.jspecify.annotations.NullMarked;
