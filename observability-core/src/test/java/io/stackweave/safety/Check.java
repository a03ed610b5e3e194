package io.stackweave.safety;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/**
 * Marks a static method that {@link Checks} runs in a child JVM. It may take a {@code Stackweave},
 * which the checks of its class share.
 */
@Retention(RetentionPolicy.RUNTIME)
@interface Check {
  /** Checks run in this order, and then by name. */
  int order() default 0;
}
