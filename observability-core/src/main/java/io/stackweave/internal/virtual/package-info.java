/**
 * The virtual threads of this process that no signal reaches, because they are on no carrier: how
 * they are listed, where they wait, and for whom. docs/internals/virtual-threads.md has the method.
 */
@NullMarked
package io.stackweave.internal.virtual;

import org.jspecify.annotations.NullMarked;
