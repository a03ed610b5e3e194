/** The actuator endpoint, and adapters between Spring and Stackweave. Not public API. */
@NullMarked
package io.stackweave.spring.internal;

import org.jspecify.annotations.NullMarked;
