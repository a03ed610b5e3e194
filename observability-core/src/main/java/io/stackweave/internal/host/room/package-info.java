/** The account of what a JVM can spare: heap, metaspace, and what the kernel limits. */
@NullMarked
package io.stackweave.internal.host.room;

import org.jspecify.annotations.NullMarked;
