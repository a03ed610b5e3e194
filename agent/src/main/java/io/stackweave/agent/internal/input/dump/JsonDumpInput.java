package io.stackweave.agent.internal.input.dump;

import static io.stackweave.agent.internal.input.file.Json.array;
import static io.stackweave.agent.internal.input.file.Json.flag;
import static io.stackweave.agent.internal.input.file.Json.number;
import static io.stackweave.agent.internal.input.file.Json.object;
import static io.stackweave.agent.internal.input.file.Json.text;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import com.google.gson.Strictness;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import com.google.gson.stream.MalformedJsonException;
import io.stackweave.agent.internal.input.file.Input;
import io.stackweave.agent.internal.input.file.InputKind;
import io.stackweave.agent.internal.input.file.Json;
import io.stackweave.agent.internal.input.file.Wanted;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.properties.Waits.Kind;
import io.stackweave.internal.definitions.properties.Waits.Owner;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The JSON of {@code jcmd Thread.dump_to_file}, a thread at a time. Several may follow each other.
 */
public final class JsonDumpInput implements InputKind {
  private static final Pattern BEGINS = Pattern.compile("\\{\\s*\"threadDump\"");

  /** JDK 27's. The version before it has its numbers in quotes. */
  private static final int LATEST_VERSION = 2;

  private interface Member {
    void read(String name) throws IOException;
  }

  @Override
  public boolean recognises(Input input) throws IOException {
    return BEGINS.matcher(input.text()).lookingAt();
  }

  @Override
  public List<Recording> read(Input input, Wanted wanted) throws IOException {
    List<Recording> dumps = new ArrayList<>();
    FrameText frames = new FrameText();
    try (JsonReader json = new JsonReader(input.reader())) {
      json.setStrictness(Strictness.LENIENT);
      while (json.peek() != JsonToken.END_DOCUMENT) {
        members(
            json,
            name -> {
              if (name.equals("threadDump")) {
                dumps.add(dump(json, input, frames));
              } else {
                json.skipValue();
              }
            });
      }
      return dumps;
    } catch (MalformedJsonException | EOFException | JsonParseException e) {
      throw input.fault(Json.damage(e));
    } catch (IllegalStateException | IllegalArgumentException | UnsupportedOperationException e) {
      throw input.fault("it is not a thread dump in the JDK's JSON format: " + e.getMessage());
    }
  }

  private static Recording dump(JsonReader json, Input input, FrameText frames) throws IOException {
    SavedDump dump = new SavedDump(input);
    JsonObject top = new JsonObject();
    members(
        json,
        name -> {
          if (name.equals("threadContainers")) {
            for (json.beginArray(); json.hasNext(); ) {
              members(json, part -> container(part, json, dump, frames));
            }
            json.endArray();
          } else {
            top.add(name, JsonParser.parseReader(json));
          }
        });
    if (dump.threads.isEmpty()) {
      throw input.fault("the thread dump has no threads");
    }
    dump.pid = number(top, "processId", 0);
    dump.timeNanos = Preamble.nanosOf(text(top, "time"));
    dump.vm = "Java VM " + text(top, "runtimeVersion");
    if (number(top, "formatVersion", 1) > LATEST_VERSION) {
      dump.notes.add("The dump's format is newer than this release, which reads what it knows.");
    }
    return dump.toRecording();
  }

  private static void container(String member, JsonReader json, SavedDump dump, FrameText frames)
      throws IOException {
    if (!member.equals("threads")) {
      json.skipValue();
      return;
    }
    for (json.beginArray(); json.hasNext(); ) {
      dump.add(thread(JsonParser.parseReader(json).getAsJsonObject(), frames));
    }
    json.endArray();
  }

  private static SavedThread thread(JsonObject json, FrameText frames) {
    SavedThread thread = new SavedThread(text(json, "name"));
    thread.javaId = number(json, "tid", 0);
    thread.carrierId = number(json, "carrier", 0);
    thread.setState(text(json, "state"));
    for (JsonElement element : array(json, "stack")) {
      Frame frame = frames.java(element.getAsString());
      thread.frames.add(frame == null ? Frame.gap("unreadable frame") : frame);
    }
    // JDK 21 does not say which are virtual.
    String root = thread.frames.isEmpty() ? "" : thread.frames.get(thread.frames.size() - 1).name();
    thread.virtual = flag(json, "virtual") || root.equals("java.lang.VirtualThread.run");
    for (JsonElement depth : array(json, "monitorsOwned")) {
      for (JsonElement lock : array(depth.getAsJsonObject(), "locks")) {
        // Null stands for a lock that the compiler removed.
        Locks.addLocked(
            lock.isJsonNull() ? null : Locks.of(Kind.MONITOR, lock.getAsString()), thread);
      }
    }
    JsonObject blocker = object(json, "parkBlocker");
    if (json.has("blockedOn")) {
      thread.awaited = Locks.of(Kind.MONITOR, text(json, "blockedOn"));
    } else if (json.has("waitingOn")) {
      thread.awaited = Locks.of(Kind.OBJECT, text(json, "waitingOn"));
    } else {
      thread.awaited = Locks.parkedOn(text(blocker, "object"));
      long owner = number(blocker, "owner", 0);
      thread.namedOwner = owner == 0 ? null : new Owner(0, owner, "");
    }
    return thread;
  }

  private static void members(JsonReader json, Member member) throws IOException {
    for (json.beginObject(); json.hasNext(); ) {
      member.read(json.nextName());
    }
    json.endObject();
  }
}
