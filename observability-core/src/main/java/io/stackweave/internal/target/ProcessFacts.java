package io.stackweave.internal.target;

import io.stackweave.internal.arch.Architecture;
import io.stackweave.internal.arch.all.Architectures;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a walker must be told of a process besides its memory.
 *
 * @param release the JDK's feature release, for the few things that HotSpot does not export
 * @param symbols addresses by name; one that the process lacks has no entry
 * @param maps gives the lines of the process's maps file
 */
public record ProcessFacts(
    Architecture architecture,
    int release,
    Map<String, Long> symbols,
    Supplier<List<String>> maps) {
  /** The loader's count of loads. */
  public static final String LOAD_COUNTER = "loader.counter";

  /** The probe's entry in the loader's list of modules. */
  public static final String PROBE_LINK = "loader.probe";

  /** Not an address: the kernel's id of the Java thread that opened the walker. */
  public static final String OPENER_TID = "opener.tid";

  /** An address, or 0. */
  public long symbol(String name) {
    return symbols.getOrDefault(name, 0L);
  }

  public ProcessFacts withMaps(Supplier<List<String>> lines) {
    return new ProcessFacts(architecture, release, symbols, lines);
  }

  /** The lines of this process's maps file that bear on modules. */
  public static List<String> ownMaps() {
    return MapsFile.read(ProcFolder.OWN);
  }

  /** The facts as they are now, for {@link #parse}. */
  public String toText() {
    return Stream.of(
            Stream.of(release + " " + architecture.name()),
            new TreeMap<>(symbols)
                .entrySet().stream().map(symbol -> "=" + symbol.getValue() + " " + symbol.getKey()),
            maps.get().stream())
        .flatMap(Function.identity())
        .collect(Collectors.joining("\n"));
  }

  public static ProcessFacts parse(String text) {
    List<String> lines = text.strip().lines().toList();
    Map<String, Long> symbols = new HashMap<>();
    lines.stream()
        .filter(line -> line.startsWith("="))
        .map(line -> line.substring(1).split(" ", 2))
        .forEach(symbol -> symbols.put(symbol[1], Long.parseLong(symbol[0])));
    List<String> maps = lines.stream().skip(1).filter(line -> !line.startsWith("=")).toList();
    String[] platform = lines.get(0).split(" ", 2);
    Architecture architecture =
        platform.length == 1
            ? Architectures.ofFirstRelease()
            : Architectures.named(platform[1])
                .orElseThrow(
                    () ->
                        new IllegalArgumentException(
                            "The process ran on "
                                + platform[1]
                                + "; Stackweave knows "
                                + Architectures.names()));
    return new ProcessFacts(architecture, Integer.parseInt(platform[0]), symbols, () -> maps);
  }
}
