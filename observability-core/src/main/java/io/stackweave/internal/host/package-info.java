/** What Stackweave takes from the process that it is a guest in: its name, a folder, and room. */
@NullMarked
package io.stackweave.internal.host;

import org.jspecify.annotations.NullMarked;
