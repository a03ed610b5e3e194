package io.stackweave.agent.internal.control;

/** Stackweave cannot work inside this JVM. Unlike a refusal, it says nothing of the request. */
public final class UnavailableException extends IllegalStateException {
  private static final long serialVersionUID = 1;

  public UnavailableException(String message) {
    super(message);
  }
}
