/**
 * Thread dumps that others saved: the text of the JDK and of Stackweave, and the JSON of the JDK.
 */
@NullMarked
package io.stackweave.agent.internal.input.dump;

import org.jspecify.annotations.NullMarked;
