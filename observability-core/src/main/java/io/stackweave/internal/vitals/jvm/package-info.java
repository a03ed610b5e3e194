/** The vital signs that HotSpot keeps in its own memory. */
@NullMarked
package io.stackweave.internal.vitals.jvm;

import org.jspecify.annotations.NullMarked;
