/** What the readers of all kinds of file share. */
@NullMarked
package io.stackweave.agent.internal.input.file;

import org.jspecify.annotations.NullMarked;
