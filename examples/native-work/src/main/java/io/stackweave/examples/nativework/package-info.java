/** A log archiver that spends its time in native code. It does not know of Stackweave. */
@NullMarked
package io.stackweave.examples.nativework;

import org.jspecify.annotations.NullMarked;
