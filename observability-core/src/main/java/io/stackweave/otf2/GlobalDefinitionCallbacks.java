package io.stackweave.otf2;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * At most one callback for each kind of definition. A kind with none is skipped. The callback for
 * {@link GlobalDefinition.Unknown} gets the records that OTF2 3.0 does not define.
 *
 * <p>Not thread-safe. A change, even from inside a callback, holds from the next record on.
 */
public final class GlobalDefinitionCallbacks {
  /** What the reader should do after a record. */
  public enum Next {
    CONTINUE,
    /** Return to the caller. The next read resumes after this record. */
    INTERRUPT
  }

  /** Receives the definitions of one kind. */
  @FunctionalInterface
  public interface Callback<D extends GlobalDefinition> {
    Next accept(D definition);
  }

  private final Map<Class<?>, Callback<GlobalDefinition>> callbacks = new HashMap<>();

  /** Sets the callback for one kind, such as {@code GlobalDefinition.Region.class}. */
  public <D extends Record & GlobalDefinition> GlobalDefinitionCallbacks set(
      Class<D> kind, Callback<? super D> callback) {
    Objects.requireNonNull(callback, "callback");
    callbacks.put(kind, definition -> callback.accept(kind.cast(definition)));
    return this;
  }

  /** Removes the callback for one kind. */
  public GlobalDefinitionCallbacks unset(Class<? extends GlobalDefinition> kind) {
    callbacks.remove(kind);
    return this;
  }

  /** Removes every callback. */
  public GlobalDefinitionCallbacks clear() {
    callbacks.clear();
    return this;
  }

  Next call(GlobalDefinition definition) {
    Callback<GlobalDefinition> callback = callbacks.get(definition.getClass());
    return callback == null ? Next.CONTINUE : callback.accept(definition);
  }
}
