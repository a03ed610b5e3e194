/** A running JVM with the probe in it, which is this process or another. */
@NullMarked
package io.stackweave.internal.process;

import org.jspecify.annotations.NullMarked;
