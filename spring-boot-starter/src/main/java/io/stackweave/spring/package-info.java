/** Spring Boot's auto-configuration of Stackweave. */
@NullMarked
package io.stackweave.spring;

import org.jspecify.annotations.NullMarked;
