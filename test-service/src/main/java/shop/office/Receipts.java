package shop.office;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** Signs a receipt, which is a few milliseconds of honest work. */
public final class Receipts {
  private static final byte[] RECEIPT = new byte[2 << 20];

  private Receipts() {}

  public static int sign() throws NoSuchAlgorithmException {
    return MessageDigest.getInstance("SHA-512").digest(RECEIPT).length;
  }
}
