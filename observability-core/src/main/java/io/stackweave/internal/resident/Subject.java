package io.stackweave.internal.resident;

import io.stackweave.internal.resident.account.MemoryAccount;
import java.io.IOException;

/** What an account is taken of. */
interface Subject {
  MemoryAccount take() throws IOException;
}
