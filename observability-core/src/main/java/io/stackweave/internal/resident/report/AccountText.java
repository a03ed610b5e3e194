package io.stackweave.internal.resident.report;

import static io.stackweave.internal.output.text.Wording.size;

import io.stackweave.internal.output.text.Names;
import io.stackweave.internal.output.text.Wording;
import io.stackweave.internal.resident.account.Growth;
import io.stackweave.internal.resident.account.MemoryAccount;
import io.stackweave.internal.resident.account.MemoryAccount.Container;
import io.stackweave.internal.resident.account.Part;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An account as a table, with the largest part first. */
final class AccountText {
  private final MemoryAccount account;
  private final @Nullable Growth growth;
  private final List<String> lines = new ArrayList<>();

  AccountText(MemoryAccount account, @Nullable Growth growth) {
    this.account = account;
    this.growth = growth;
  }

  String write() {
    lines.add(
        (account.subject() + ": " + size(account.residentBytes()) + " resident")
            + (growth == null
                ? ""
                : ", " + change(growth.residentBytes()) + " in " + span(growth)));
    account.notes().forEach(note -> lines.add("# " + note));
    lines.add("");
    Stream.of(Part.values())
        .filter(part -> account.bytes(part) > 0 || (growth != null && growth.bytes(part) != 0))
        .sorted(Comparator.comparingLong(account::bytes).reversed())
        .forEach(this::addPart);
    if (account.container() != null) {
      addContainer(account.container());
    }
    if (growth != null) {
      addGrowth(growth);
    }
    StringBuilder text = new StringBuilder();
    lines.forEach(line -> text.append(Names.oneLine(line)).append('\n'));
    return text.toString();
  }

  private void addPart(Part part) {
    String figures =
        String.format(
            Locale.ROOT,
            "%9s %6s%s  ",
            size(account.bytes(part)),
            Wording.share(account.bytes(part), account.residentBytes()).strip(),
            growth == null ? "" : String.format(Locale.ROOT, " %9s", change(growth.bytes(part))));
    lines.add(String.format(Locale.ROOT, "%s%-17s  %s", figures, part, describe(part)));
    if (part == Part.MAPPED_FILES) {
      String indent = " ".repeat(figures.length() + 21);
      account.files().forEach(file -> lines.add(indent + size(file.bytes()) + " " + file.path()));
    }
  }

  private String describe(Part part) {
    return part.meaning()
        + switch (part) {
          case JAVA_HEAP -> "; -Xmx is " + size(account.maxHeapBytes());
          case THREAD_STACKS -> "; " + Wording.count(account.threads(), "Java thread");
          case MALLOC, MALLOC_FREE -> " (" + account.allocator() + ")";
          default -> "";
        };
  }

  private void addContainer(Container container) {
    lines.add("");
    lines.add(
        "Its container is charged "
            + (size(container.chargedBytes())
                + " of its limit of "
                + size(container.limitBytes())));
    addCharge(container.jvmBytes(), "this JVM, apart from its files");
    addCharge(container.otherBytes(), "other processes, and files in a tmpfs");
    addCharge(container.kernelBytes(), "the kernel");
    addCharge(container.cachedBytes(), "cached files, which give way");
    long needed = account.neededWithFullHeap();
    long spare = container.limitBytes() - needed;
    long heap = account.maxHeapBytes();
    lines.add(
        ("With a full heap it needs " + size(needed) + ", which ")
            + (account.fits()
                ? "fits, with " + size(spare) + " to spare."
                : ("does not fit: it is " + size(-spare) + " too much. ")
                    + (heap + spare > 0
                        ? "Raise the limit, or keep -Xmx well below " + size(heap + spare) + "."
                        : "Raise the limit.")));
  }

  private void addCharge(long bytes, String what) {
    lines.add(String.format(Locale.ROOT, "%9s  %s", size(bytes), what));
  }

  private void addGrowth(Growth over) {
    lines.add("");
    if (over.growing().isEmpty()) {
      lines.add("No part grew by as much as 1 MB in " + span(over) + ".");
    }
    for (Part part : over.growing()) {
      lines.add(
          part + " grew by " + size(over.bytes(part)) + ". " + NextStep.of(part, account.pid()));
    }
  }

  private static String span(Growth growth) {
    return Wording.time(growth.duration().toNanos());
  }

  private static String change(long bytes) {
    return bytes == 0 ? "0" : (bytes > 0 ? "+" : "") + size(bytes);
  }
}
