/** What the departments' services share, and how a host calls one by its name. */
@NullMarked
package shop.services;

import org.jspecify.annotations.NullMarked;
