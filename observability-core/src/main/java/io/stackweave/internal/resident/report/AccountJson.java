package io.stackweave.internal.resident.report;

import io.stackweave.internal.output.text.JsonObject;
import io.stackweave.internal.resident.account.Growth;
import io.stackweave.internal.resident.account.MemoryAccount;
import io.stackweave.internal.resident.account.MemoryAccount.Container;
import io.stackweave.internal.resident.account.Part;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An account as JSON. A part that a JVM could have is listed even if it is empty. */
final class AccountJson {
  private static final int VERSION = 1;

  private AccountJson() {}

  static String write(MemoryAccount account, @Nullable Growth growth) {
    JsonObject json =
        new JsonObject()
            .put("version", VERSION)
            .put("pid", account.pid())
            .put("time", account.time().toString())
            .put("residentBytes", account.residentBytes())
            .putArray("parts", parts(account, growth))
            .put("maxHeapBytes", account.maxHeapBytes())
            .put("allocator", account.allocator())
            .put("threads", account.threads())
            .putArray(
                "files",
                account.files().stream()
                    .map(
                        file ->
                            new JsonObject().put("path", file.path()).put("bytes", file.bytes()))
                    .toList());
    if (account.container() != null) {
      json.put("container", container(account, account.container()));
    }
    if (growth != null) {
      json.put("durationMillis", growth.duration().toMillis())
          .put("growthBytes", growth.residentBytes())
          .putArray(
              "growing",
              growth.growing().stream()
                  .map(part -> named(part).put("next", NextStep.of(part, account.pid())))
                  .toList());
    }
    return json.putTexts("notes", account.notes()) + "\n";
  }

  private static List<JsonObject> parts(MemoryAccount account, @Nullable Growth growth) {
    return Stream.of(Part.values())
        .filter(part -> isListed(part, account) || (growth != null && growth.bytes(part) != 0))
        .map(
            part -> {
              JsonObject json = named(part).put("bytes", account.bytes(part));
              return growth == null ? json : json.put("growthBytes", growth.bytes(part));
            })
        .toList();
  }

  private static boolean isListed(Part part, MemoryAccount account) {
    return switch (part) {
      case JAVA_HEAP_ALIASES, MALLOC -> account.bytes(part) > 0;
      case MALLOC_USED, MALLOC_FREE -> account.bytes(part) > 0 || account.bytes(Part.MALLOC) == 0;
      default -> true;
    };
  }

  private static JsonObject named(Part part) {
    return new JsonObject().put("name", part.toString());
  }

  private static JsonObject container(MemoryAccount account, Container container) {
    return new JsonObject()
        .put("limitBytes", container.limitBytes())
        .put("chargedBytes", container.chargedBytes())
        .put("jvmBytes", container.jvmBytes())
        .put("otherBytes", container.otherBytes())
        .put("kernelBytes", container.kernelBytes())
        .put("cachedBytes", container.cachedBytes())
        .put("neededWithFullHeapBytes", account.neededWithFullHeap())
        .put("fits", account.fits());
  }
}
