/** Debug files by build id, from the servers and the cache that gdb and perf use. */
@NullMarked
package io.stackweave.internal.symbols.debuginfod;

import org.jspecify.annotations.NullMarked;
