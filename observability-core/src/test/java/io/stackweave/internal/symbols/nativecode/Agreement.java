package io.stackweave.internal.symbols.nativecode;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.target.LoadedModule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/**
 * Compares function, file, line and inline chain with llvm-symbolizer's. Symbols at one address
 * count as one function, and so do a C function's name and its assembler label.
 */
final class Agreement {
  private record Call(String name, String file, int line) {}

  private final List<Fixtures.Symbol> functions;
  private final Map<String, Set<Long>> addressesByName;
  private final Path debugFile;

  Agreement(Path debugFile) {
    this.debugFile = debugFile;
    functions =
        Fixtures.symbols(debugFile).stream()
            .filter(symbol -> "tTwWi".indexOf(symbol.type()) >= 0)
            .toList();
    addressesByName =
        functions.stream()
            .collect(groupingBy(Fixtures.Symbol::name, mapping(Fixtures.Symbol::address, toSet())));
  }

  /**
   * Distinct link-time addresses, spread evenly over the bytes of all functions, in rising order.
   */
  long[] randomAddresses(int count) {
    BitSet code = new BitSet();
    functions.forEach(each -> code.set((int) each.address(), (int) (each.address() + each.size())));
    return new Random(4)
        .ints(0, code.length())
        .filter(code::get)
        .distinct()
        .limit(Math.min(count, code.cardinality()))
        .sorted()
        .asLongStream()
        .toArray();
  }

  /** One line for each address that differs. */
  List<String> differences(
      NativeSymbols symbols, LoadedModule module, long[] addresses, boolean hasC)
      throws IOException {
    List<List<Call>> linkage = ask("linkage", addresses);
    List<List<Call>> plain = hasC ? ask("short", addresses) : linkage;
    List<String> differences = new ArrayList<>();
    for (int i = 0; i < addresses.length; i++) {
      List<Frame> frames = symbols.frames(module, module.bias() + addresses[i], 0);
      List<Call> ours = frames.stream().map(Agreement::call).toList();
      if (!agree(ours, linkage.get(i), plain.get(i))) {
        differences.add("0x%x: %s, not %s".formatted(addresses[i], ours, linkage.get(i)));
      }
    }
    return differences;
  }

  private boolean agree(List<Call> ours, List<Call> linkage, List<Call> plain) {
    if (ours.size() != linkage.size()) {
      return false;
    }
    for (int i = 0; i < ours.size(); i++) {
      Call our = ours.get(i);
      Call their = linkage.get(i);
      boolean sameFunction =
          our.name().equals(their.name())
              || our.name().equals(plain.get(i).name())
              || !Collections.disjoint(
                  addressesByName.getOrDefault(our.name(), Set.of()),
                  addressesByName.getOrDefault(their.name(), Set.of()));
      if (!sameFunction
          || our.line() != their.line()
          || (our.line() != 0 && !sameFile(our, their))) {
        return false;
      }
    }
    return true;
  }

  /** LLVM 14 puts a relative compilation directory in front of itself: "./nptl/./nptl/x.c". */
  private static boolean sameFile(Call our, Call their) {
    String doubled = their.file().replaceFirst("^([^/].*)/\\1/", "$1/");
    return Path.of(our.file()).normalize().equals(Path.of(doubled).normalize());
  }

  private List<List<Call>> ask(String names, long[] addresses) throws IOException {
    Path request = Files.createTempFile(Path.of("target"), "addresses", ".txt");
    Files.writeString(
        request, Arrays.stream(addresses).mapToObj("0x%x"::formatted).collect(joining("\n")));
    String answer =
        Fixtures.tool(
                "llvm-symbolizer", "--output-style=JSON", "--no-demangle", "--functions=" + names)
            .with("--obj=" + debugFile, "@" + request)
            .run();
    Files.delete(request);
    return JsonParser.parseString(answer).getAsJsonArray().asList().stream()
        .map(each -> each.getAsJsonObject().getAsJsonArray("Symbol").asList())
        .map(chain -> chain.stream().map(Agreement::call).toList())
        .toList();
  }

  private static Call call(JsonElement element) {
    JsonObject frame = element.getAsJsonObject();
    return new Call(
        frame.get("FunctionName").getAsString().replaceFirst("@.*", ""),
        frame.get("FileName").getAsString(),
        frame.get("Line").getAsInt());
  }

  private static Call call(Frame frame) {
    return new Call(frame.region().canonicalName(), frame.source().file(), frame.source().line());
  }
}
