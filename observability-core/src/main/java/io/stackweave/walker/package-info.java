/** The frame walker, for people who build tools. */
@NullMarked
package io.stackweave.walker;

import org.jspecify.annotations.NullMarked;
