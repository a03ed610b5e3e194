/** MBeans, meters and triggers. Start at {@link io.stackweave.jmx.JmxBridge}. */
@NullMarked
package io.stackweave.jmx;

import org.jspecify.annotations.NullMarked;
