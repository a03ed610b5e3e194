/** What every source of vital signs implements. */
@NullMarked
package io.stackweave.internal.vitals.gauge;

import org.jspecify.annotations.NullMarked;
