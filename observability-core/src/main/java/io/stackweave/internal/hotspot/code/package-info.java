/** Compiled code, stubs, the interpreter, and the methods and classes that they run. */
@NullMarked
package io.stackweave.internal.hotspot.code;

import org.jspecify.annotations.NullMarked;
