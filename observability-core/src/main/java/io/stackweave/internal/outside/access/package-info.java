/** What the kernel knows of another process, alive or dead. Nothing here knows HotSpot. */
@NullMarked
package io.stackweave.internal.outside.access;

import org.jspecify.annotations.NullMarked;
