/** A diagnosis as text, as JSON and as a page. */
@NullMarked
package io.stackweave.internal.diagnosis.report;

import org.jspecify.annotations.NullMarked;
