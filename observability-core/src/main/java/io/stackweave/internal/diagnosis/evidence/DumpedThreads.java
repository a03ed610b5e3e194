package io.stackweave.internal.diagnosis.evidence;

import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.properties.Waits;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a diagnosis's dumps know of threads, beyond their stacks. */
public final class DumpedThreads {
  private static final Pattern CONNECTED = Pattern.compile("(?:tcp|udp) \\S+:(\\d+) -> ([^\\s,]+)");
  private static final Pattern LISTENING = Pattern.compile(":(\\d+) listening");

  private final Stacks stacks;
  private final Map<Long, Location> byJavaId = new HashMap<>();
  private final Map<Integer, Location> byTid = new HashMap<>();
  private final Set<String> ownPorts = new HashSet<>();

  DumpedThreads(Recording dump) {
    stacks = new Stacks(dump);
    for (Location thread : all()) {
      byJavaId.put(thread.javaId(), thread);
      byTid.putIfAbsent(thread.tid(), thread);
      LISTENING
          .matcher(Waits.of(thread).target())
          .results()
          .forEach(port -> ownPorts.add(port.group(1)));
    }
    byJavaId.remove(0L);
    byTid.remove(0);
  }

  public Stacks stacks() {
    return stacks;
  }

  public Recording recording() {
    return stacks.recording();
  }

  public List<Location> all() {
    return recording().definitions().locations();
  }

  /** The dump's entries for threads of another capture. */
  public Stream<Location> entriesOf(Collection<Location> threads) {
    return threads.stream().map(one -> find(one.javaId(), one.tid())).filter(Objects::nonNull);
  }

  public Optional<Site> siteOf(Location thread) {
    return stacks.heaviest(sample -> stacks.thread(sample).equals(thread));
  }

  /** The holder of the lock that a thread of this dump waits for. */
  public @Nullable Location holderFor(Location thread) {
    Waits.Owner owner = Waits.of(thread).owner();
    return owner == null ? null : find(owner.javaId(), owner.tid());
  }

  /** A thread, the holder of the lock that it waits for, and so on, each once. */
  public List<Location> chainFrom(Location thread) {
    Set<Location> chain = new LinkedHashSet<>();
    Location at = thread;
    while (at != null && chain.add(at)) {
      at = holderFor(at);
    }
    return List.copyOf(chain);
  }

  /** The address or the file that most of some threads wait for. */
  public Optional<String> peerOf(Collection<Location> threads) {
    return entriesOf(threads)
        .map(thread -> Waits.of(thread).target())
        .filter(target -> !target.isEmpty())
        .map(DumpedThreads::peerIn)
        .collect(Collectors.groupingBy(peer -> peer, TreeMap::new, Collectors.counting()))
        .entrySet()
        .stream()
        .max(Map.Entry.comparingByValue())
        .map(Map.Entry::getKey);
  }

  /** The same for the threads that were in a method. */
  public Optional<String> peerAt(String method) {
    return stacks.sites().stream()
        .filter(site -> site.method().equals(method))
        .findFirst()
        .flatMap(site -> peerOf(site.threads()));
  }

  /** Whether they read connections that others made to this JVM, and so wait for requests. */
  public boolean awaitClients(Collection<Location> threads) {
    return entriesOf(threads)
        .map(thread -> CONNECTED.matcher(Waits.of(thread).target()))
        .anyMatch(socket -> socket.find() && ownPorts.contains(socket.group(1)));
  }

  private static String peerIn(String target) {
    Matcher socket = CONNECTED.matcher(target);
    return socket.find() ? socket.group(2) : target.replaceFirst("^fd \\d+ ", "");
  }

  private @Nullable Location find(long javaId, int tid) {
    return javaId != 0 ? byJavaId.get(javaId) : byTid.get(tid);
  }
}
