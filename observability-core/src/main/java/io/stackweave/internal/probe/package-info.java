/** The Java side of the native probe: loading it, calling it, and reading its ring. */
@NullMarked
package io.stackweave.internal.probe;

import org.jspecify.annotations.NullMarked;
