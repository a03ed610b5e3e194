/** Dumps and profiles of a JVM that is not this one, and into which nothing is loaded. */
@NullMarked
package io.stackweave.internal.outside;

import org.jspecify.annotations.NullMarked;
