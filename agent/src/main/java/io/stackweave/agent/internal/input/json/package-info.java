/** Stackweave's own JSON. */
@NullMarked
package io.stackweave.agent.internal.input.json;

import org.jspecify.annotations.NullMarked;
