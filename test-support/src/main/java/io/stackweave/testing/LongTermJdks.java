package io.stackweave.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.params.provider.EnumSource;

/** Gives a parameterized test each of {@link Jdk#LONG_TERM}. */
@Target({ElementType.METHOD, ElementType.TYPE})
@Retention(RetentionPolicy.RUNTIME)
@EnumSource(
    value = Jdk.class,
    names = {"JDK17", "JDK21", "JDK25"})
public @interface LongTermJdks {}
