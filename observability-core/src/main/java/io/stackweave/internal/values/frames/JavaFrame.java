package io.stackweave.internal.values.frames;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A Java frame of a stack, which may be an inlined one.
 *
 * @param unknown why its variables cannot be listed, if they cannot
 */
public record JavaFrame(
    String method, List<Variable> variables, Variable.@Nullable Unknown unknown) {}
