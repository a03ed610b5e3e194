/**
 * What the public packages ask of the implementation. That uses their types, so they cannot use it
 * in turn, and these interfaces stand between: each type parameter is a public type.
 */
@NullMarked
package io.stackweave.internal.spi;

import org.jspecify.annotations.NullMarked;
