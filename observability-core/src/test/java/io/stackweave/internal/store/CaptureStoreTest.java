package io.stackweave.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.stackweave.CaptureOptions;
import io.stackweave.CaptureSummary;
import io.stackweave.UnknownCaptureException;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.output.RecordedCapture;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CaptureStoreTest {
  private static long keep(CaptureStore store, String options) {
    RunningCapture capture = store.begin(CaptureOptions.parse(options));
    Header header =
        new Header(
            capture.id(),
            InterruptGenerator.of(capture.options()),
            0,
            1,
            0,
            -1,
            capture.options().reason(),
            List.of(),
            "",
            1,
            "");
    Definitions.Builder definitions = new Definitions.Builder();
    definitions.location(new Location("main", 1, 1, false, 5, -1, Map.of()));
    store.finish(
        capture, new RecordedCapture(new Recording(header, definitions.build(), new Samples())));
    return capture.id();
  }

  private static List<Long> ids(CaptureStore store) {
    return store.list().stream().map(CaptureSummary::id).toList();
  }

  @Test
  void plainSnapshotsPushOutOnlyEachOther() {
    CaptureStore store = new CaptureStore(1 << 30);
    long profile = keep(store, "event=cpu");
    long triggered = keep(store, "event=snapshot reason=rule 1");
    for (int i = 0; i < 40; i++) {
      keep(store, "event=snapshot");
    }
    assertThat(ids(store)).hasSize(18).startsWith(profile, triggered, 27L);
    for (int i = 0; i < 15; i++) {
      keep(store, "event=wall");
    }
    assertThat(ids(store)).hasSize(32).startsWith(triggered);
  }

  @Test
  void whenMemoryIsShortPlainSnapshotsGoFirst() {
    CaptureStore one = new CaptureStore(1 << 30);
    keep(one, "event=cpu");
    CaptureStore store = new CaptureStore(2 * one.bytes());
    List.of("cpu", "snapshot", "cpu").forEach(event -> keep(store, "event=" + event));
    assertThat(ids(store)).containsExactly(1L, 3L);
    List.of("snapshot", "snapshot").forEach(event -> keep(store, "event=" + event));
    assertThat(ids(store)).containsExactly(1L, 3L, 5L);
    keep(store, "event=cpu");
    assertThat(ids(store)).containsExactly(3L, 6L);
  }

  @Test
  void anIdTellsWhatBecameOfItsCapture() {
    CaptureStore store = new CaptureStore(0);
    keep(store, "event=cpu");
    store.fail(store.begin(CaptureOptions.parse("event=wall")), new InternalError("broken"));
    keep(store, "event=cpu");
    assertThatThrownBy(() -> store.get(1))
        .isInstanceOf(UnknownCaptureException.class)
        .hasMessage(
            "Capture 1 was evicted to make room for newer ones; kept: [3], and 0 for the latest");
    assertThatThrownBy(() -> store.get(2))
        .hasMessage("Capture 2 (wall) failed: java.lang.InternalError: broken");
    assertThatThrownBy(() -> store.get(4)).hasMessageStartingWith("There is no capture 4");
    assertThat(store.get(0).id()).isEqualTo(3);
  }
}
