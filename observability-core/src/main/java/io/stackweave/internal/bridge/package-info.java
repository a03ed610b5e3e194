/**
 * All that the MBeans, the exporter and the Spring Boot starter know of core beyond its public API.
 * No other internal type appears in a signature here, so the rest of core is free to change.
 */
@NullMarked
package io.stackweave.internal.bridge;

import org.jspecify.annotations.NullMarked;
