package io.stackweave.internal.resident.report;

import io.stackweave.internal.resident.account.Growth;
import io.stackweave.internal.resident.account.MemoryAccount;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The forms in which an account is written. */
public enum AccountFormat {
  TEXT,
  JSON;

  /** Blank means text. Throws {@link IllegalArgumentException}. */
  public static AccountFormat of(String name) {
    return switch (name.strip().toLowerCase(Locale.ROOT)) {
      case "", "text" -> TEXT;
      case "json" -> JSON;
      default ->
          throw new IllegalArgumentException(
              "An account of memory has no format \"" + name + "\"; use text or json");
    };
  }

  public String write(MemoryAccount account) {
    return write(account, null);
  }

  public String write(Growth growth) {
    return write(growth.after(), growth);
  }

  private String write(MemoryAccount account, @Nullable Growth growth) {
    return this == JSON
        ? AccountJson.write(account, growth)
        : new AccountText(account, growth).write();
  }
}
