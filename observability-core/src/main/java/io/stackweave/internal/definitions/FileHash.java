package io.stackweave.internal.definitions;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * OpenTelemetry's hash of a file's head, tail and length. It is worked out when it is first asked
 * for, since most formats do without it, and a cold SHA-256 costs as much as a symbol table.
 */
public final class FileHash {
  public static final FileHash NONE = of("");

  /** What it holds until then. */
  public static final int MOST_BYTES = (8 << 10) + 64;

  private byte @Nullable [] headTailLength;
  private String hex;

  private FileHash(byte @Nullable [] headTailLength, String hex) {
    this.headTailLength = headTailLength;
    this.hex = hex;
  }

  public static FileHash of(String hex) {
    return new FileHash(null, hex);
  }

  public static FileHash ofEnds(byte[] headTailLength) {
    return new FileHash(headTailLength, "");
  }

  /** In hexadecimal, or empty. */
  @Override
  public synchronized String toString() {
    if (headTailLength != null) {
      try {
        byte[] digest = MessageDigest.getInstance("SHA-256").digest(headTailLength);
        hex = HexFormat.of().formatHex(digest, 0, 16);
        headTailLength = null;
      } catch (NoSuchAlgorithmException e) {
        throw new IllegalStateException(e);
      }
    }
    return hex;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other == this || (other instanceof FileHash && toString().equals(other.toString()));
  }

  /** A mapping's other parts tell it from others well enough. */
  @Override
  public int hashCode() {
    return 0;
  }
}
