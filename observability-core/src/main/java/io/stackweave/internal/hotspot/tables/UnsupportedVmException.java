package io.stackweave.internal.hotspot.tables;

/** The VM is not one whose Java frames Stackweave can read. */
public final class UnsupportedVmException extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  public UnsupportedVmException(String cause) {
    super(
        "Stackweave does not understand this JVM: "
            + cause
            + ". Use "
            + Ledger.supportedRange()
            + ".");
  }
}
