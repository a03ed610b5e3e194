/** The result: resident bytes by part, and their growth. */
@NullMarked
package io.stackweave.internal.resident.account;

import org.jspecify.annotations.NullMarked;
