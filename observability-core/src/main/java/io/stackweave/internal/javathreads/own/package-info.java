/** The threads of this JVM, through references, to which the JVM applies its barriers. */
@NullMarked
package io.stackweave.internal.javathreads.own;

import org.jspecify.annotations.NullMarked;
