/** This process as a target, and the public walker. */
@NullMarked
package io.stackweave.internal.capture;

import org.jspecify.annotations.NullMarked;
