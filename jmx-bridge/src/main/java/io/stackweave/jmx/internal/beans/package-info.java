/** The MBeans, and what makes them readable in a console. Not public API. */
@NullMarked
package io.stackweave.jmx.internal.beans;

import org.jspecify.annotations.NullMarked;
