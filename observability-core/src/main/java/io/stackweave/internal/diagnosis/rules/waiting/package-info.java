/** Rules for threads and tasks that wait. */
@NullMarked
package io.stackweave.internal.diagnosis.rules.waiting;

import org.jspecify.annotations.NullMarked;
