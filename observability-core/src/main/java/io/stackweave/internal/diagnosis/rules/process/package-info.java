/** Rules for the process as a whole: crashes, safepoints, threads and descriptors. */
@NullMarked
package io.stackweave.internal.diagnosis.rules.process;

import org.jspecify.annotations.NullMarked;
