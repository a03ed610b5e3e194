package io.stackweave.jmx.internal.beans;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import javax.management.MBeanOperationInfo;

/** What a console shows for an MBean, an attribute, an operation or a parameter. */
@Retention(RetentionPolicy.RUNTIME)
public @interface Described {
  String value();

  /** For an operation, one of {@link MBeanOperationInfo}'s impacts. */
  int impact() default MBeanOperationInfo.ACTION_INFO;

  /** Operations are listed by rank, then those with no parameter, then by name. */
  int rank() default Integer.MAX_VALUE;
}
