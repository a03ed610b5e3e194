/** The Tomcat that the shop's WAR is deployed to. */
@NullMarked
package shop.container;

import org.jspecify.annotations.NullMarked;
