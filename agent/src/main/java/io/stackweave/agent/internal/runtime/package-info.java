/** Starts and stops Stackweave inside the application, from the isolated class loader. */
@NullMarked
package io.stackweave.agent.internal.runtime;

import org.jspecify.annotations.NullMarked;
