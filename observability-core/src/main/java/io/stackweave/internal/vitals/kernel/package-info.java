/** The vital signs that the kernel keeps of a process and its container. */
@NullMarked
package io.stackweave.internal.vitals.kernel;

import org.jspecify.annotations.NullMarked;
