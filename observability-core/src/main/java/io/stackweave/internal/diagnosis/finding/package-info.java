/** What a rule is, and what it says. */
@NullMarked
package io.stackweave.internal.diagnosis.finding;

import org.jspecify.annotations.NullMarked;
