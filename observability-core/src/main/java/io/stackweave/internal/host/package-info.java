/** What Stackweave takes from the process that it is a guest in: threads, time and a folder. */
@NullMarked
package io.stackweave.internal.host;

import org.jspecify.annotations.NullMarked;
