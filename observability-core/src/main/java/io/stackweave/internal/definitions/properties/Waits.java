package io.stackweave.internal.definitions.properties;

import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Virtual;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a thread waited for in a snapshot, and what it made others wait for. It is kept in {@link
 * Location#properties()}. Unknown text is empty.
 *
 * @param awaited the lock that the thread waits for
 * @param owner that lock's holder, if it is proved. It may be outside the snapshot.
 * @param held the locks that the thread holds and others in the snapshot wait for
 * @param deadlocked whether the chain of owners leads back to this thread, and stayed so
 * @param kernelState such as {@code sleeping} or {@code disk sleep}
 * @param systemCall such as {@code read}
 * @param target what the call works on, such as {@code fd 7 /var/log/app.log}
 */
public record Waits(
    @Nullable Lock awaited,
    @Nullable Owner owner,
    List<Lock> held,
    boolean deadlocked,
    String kernelState,
    String systemCall,
    String target) {
  private static final String LOCK = "waits.lock";
  private static final String OWNER = "waits.owner";
  private static final String OWNER_ENDED = "waits.owner-ended";
  private static final String HELD = "holds.";
  private static final String DEADLOCKED = "waits.deadlocked";
  private static final String KERNEL_STATE = "kernel.state";
  private static final String SYSTEM_CALL = "kernel.call";
  private static final String TARGET = "kernel.target";
  private static final Pattern LOCK_FORM =
      Pattern.compile("(\\S+) ([0-9a-f]{1,16}) (.*)", Pattern.DOTALL);
  private static final Pattern OWNER_FORM =
      Pattern.compile("(\\d{1,9}) (\\d{1,18}) (.*)", Pattern.DOTALL);

  public static final Waits NONE = inKernel("", "", "");

  public Waits {
    held = List.copyOf(held);
  }

  /** How a thread waits for a lock. */
  public enum Kind {
    /** To enter a {@code synchronized} block. */
    MONITOR,
    /** Parked on a {@code java.util.concurrent} lock that one thread owns. */
    SYNCHRONIZER,
    /** In {@code Object.wait}, or parked on something that nobody owns, such as a condition. */
    OBJECT,
    PTHREAD_MUTEX,
    /** For another thread to finish the static initializer of a class. */
    CLASS_INIT
  }

  /**
   * A Java object, a class or a pthread mutex.
   *
   * @param id a Java object's identity hash code, or else an address; 0 stands for one or more
   *     objects of a class
   * @param className a Java object's class, or empty
   */
  public record Lock(Kind kind, long id, String className) {
    /** Such as {@code monitor java.lang.Object@1b6d3586} or {@code pthread mutex 0x7fd52ca4e0}. */
    public String describe() {
      String object = id == 0 ? className : className + "@" + Long.toHexString(id);
      return switch (kind) {
        case MONITOR -> "monitor " + object;
        case SYNCHRONIZER -> "lock " + object;
        case OBJECT -> object;
        case PTHREAD_MUTEX -> "pthread mutex 0x" + Long.toHexString(id);
        case CLASS_INIT -> "initialization of class " + className;
      };
    }
  }

  /**
   * The thread that holds a lock.
   *
   * @param tid the kernel's id, or 0 for a Java thread outside the snapshot
   * @param javaId Java's id, or 0
   * @param ended whether it has ended without letting go
   */
  public record Owner(int tid, long javaId, String name, boolean ended) {
    public Owner(int tid, long javaId, String name) {
      this(tid, javaId, name, false);
    }

    public static Owner ended(long javaId, String name) {
      return new Owner(0, javaId, name.isEmpty() ? Virtual.UNNAMED : name, true);
    }

    public static Owner of(Location thread) {
      return new Owner(thread.tid(), thread.javaId(), thread.name());
    }
  }

  /** Of a thread that has nothing to do with locks. */
  public static Waits inKernel(String state, String systemCall, String target) {
    return new Waits(null, null, List.of(), false, state, systemCall, target);
  }

  /** Reads a thread's properties. They may come from a file, so a malformed one counts as unset. */
  public static Waits of(Location thread) {
    Map<String, String> properties = thread.properties();
    List<Lock> held = new ArrayList<>();
    for (Lock lock = lock(properties.get(HELD + 0));
        lock != null;
        lock = lock(properties.get(HELD + held.size()))) {
      held.add(lock);
    }
    Lock awaited = lock(properties.get(LOCK));
    return new Waits(
        awaited,
        awaited == null ? null : owner(properties),
        held,
        Boolean.parseBoolean(properties.get(DEADLOCKED)),
        properties.getOrDefault(KERNEL_STATE, ""),
        properties.getOrDefault(SYSTEM_CALL, ""),
        properties.getOrDefault(TARGET, ""));
  }

  /** For {@link Location#withProperties}. */
  public Map<String, String> toProperties() {
    Map<String, String> properties = new HashMap<>();
    if (awaited != null) {
      properties.put(LOCK, spell(awaited));
    }
    if (owner != null) {
      properties.put(OWNER, owner.tid() + " " + owner.javaId() + " " + owner.name());
      properties.put(OWNER_ENDED, owner.ended() ? "true" : "");
    }
    for (int i = 0; i < held.size(); i++) {
      properties.put(HELD + i, spell(held.get(i)));
    }
    properties.put(DEADLOCKED, deadlocked ? "true" : "");
    properties.put(KERNEL_STATE, kernelState);
    properties.put(SYSTEM_CALL, systemCall);
    properties.put(TARGET, target);
    properties.values().removeIf(String::isEmpty);
    return properties;
  }

  private static String spell(Lock lock) {
    return spell(lock.kind()) + " " + Long.toHexString(lock.id()) + " " + lock.className();
  }

  private static String spell(Kind kind) {
    return kind.name().toLowerCase(Locale.ROOT);
  }

  private static @Nullable Lock lock(@Nullable String text) {
    if (text == null) {
      return null;
    }
    Matcher parts = LOCK_FORM.matcher(text);
    if (parts.matches()) {
      for (Kind kind : Kind.values()) {
        if (spell(kind).equals(parts.group(1))) {
          return new Lock(kind, Long.parseUnsignedLong(parts.group(2), 16), parts.group(3));
        }
      }
    }
    return null;
  }

  private static @Nullable Owner owner(Map<String, String> properties) {
    Matcher parts = OWNER_FORM.matcher(properties.getOrDefault(OWNER, ""));
    return parts.matches()
        ? new Owner(
            Integer.parseInt(parts.group(1)),
            Long.parseLong(parts.group(2)),
            parts.group(3),
            Boolean.parseBoolean(properties.get(OWNER_ENDED)))
        : null;
  }
}
