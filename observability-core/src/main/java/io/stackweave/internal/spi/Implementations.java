package io.stackweave.internal.spi;

/**
 * Finds the class behind each interface of this package. It goes by name, and not by {@code
 * ServiceLoader}, whose files are lost when an application merges its jars into one.
 */
public final class Implementations {
  private Implementations() {}

  @SuppressWarnings("unchecked") // The one implementation has the caller's types.
  public static <S, T> EngineOpener<S, T> engines() {
    return create("io.stackweave.internal.session.Engines", EngineOpener.class);
  }

  @SuppressWarnings("unchecked")
  public static <W, M, C> WalkerOpener<W, M, C> walkers() {
    return create("io.stackweave.internal.tooling.Walkers", WalkerOpener.class);
  }

  @SuppressWarnings("unchecked")
  public static <C, D> ArchiveOpener<C, D> archives() {
    return create("io.stackweave.internal.tooling.Archives", ArchiveOpener.class);
  }

  @SuppressWarnings("unchecked")
  public static <S, D> DiagnosisTaker<S, D> diagnoses() {
    return create("io.stackweave.internal.tooling.Diagnoses", DiagnosisTaker.class);
  }

  @SuppressWarnings("unchecked")
  public static <S> MemoryReporter<S> memoryReports() {
    return create("io.stackweave.internal.tooling.MemoryReports", MemoryReporter.class);
  }

  private static <T> T create(String name, Class<T> type) {
    try {
      return Class.forName(name).asSubclass(type).getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(
          name + " is missing; keep all of Stackweave's classes when shrinking a jar", e);
    }
  }
}
