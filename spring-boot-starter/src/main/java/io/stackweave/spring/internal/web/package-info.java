/** What an actuator endpoint cannot do itself: headers and a redirect, under MVC and WebFlux. */
@NullMarked
package io.stackweave.spring.internal.web;

import org.jspecify.annotations.NullMarked;
