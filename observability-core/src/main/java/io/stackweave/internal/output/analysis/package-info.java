/** What several formats must work out alike: sums by name, idle threads, pools and times. */
@NullMarked
package io.stackweave.internal.output.analysis;

import org.jspecify.annotations.NullMarked;
