/** An account as text and as JSON. */
@NullMarked
package io.stackweave.internal.resident.report;

import org.jspecify.annotations.NullMarked;
