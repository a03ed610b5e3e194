/** A process's addresses: what is mapped, what is resident, and whose it is. */
@NullMarked
package io.stackweave.internal.resident.space;

import org.jspecify.annotations.NullMarked;
