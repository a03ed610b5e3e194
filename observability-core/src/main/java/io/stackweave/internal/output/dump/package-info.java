/** A snapshot as text, in the form of jstack's thread dump. */
@NullMarked
package io.stackweave.internal.output.dump;

import org.jspecify.annotations.NullMarked;
