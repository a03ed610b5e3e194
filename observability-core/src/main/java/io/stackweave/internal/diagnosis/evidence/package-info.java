/** What a diagnosis has seen, in the shapes that its rules ask for. */
@NullMarked
package io.stackweave.internal.diagnosis.evidence;

import org.jspecify.annotations.NullMarked;
