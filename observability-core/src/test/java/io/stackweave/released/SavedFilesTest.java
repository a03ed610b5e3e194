package io.stackweave.released;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.stackweave.Capture;
import io.stackweave.otf2.Otf2Archive;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Archives that a release wrote, beside the JSON that it wrote of the same captures. In each, two
 * threads take turns to compress under one monitor, each in a trace of its own. Never remake them.
 */
class SavedFilesTest {
  @ParameterizedTest
  @CsvSource({"7b1d190/snapshot, 3, 1, 1", "7b1d190/cpu, 84, 29, 55", "7b1d190/wall, 80, 40, 40"})
  void anArchiveOpensWithAllThatItsReleaseKnew(String name, long count, long first, long second)
      throws Exception {
    Capture capture = Otf2Archive.readCapture(fixture(name + ".otf2.zip"));

    assertThat(capture.count()).isEqualTo(count);
    assertThat(capture.forTrace("4bf92f3577b34da6a3ce929d0e0e4736").count()).isEqualTo(first);
    assertThat(capture.forTrace("0af7651916cd43dd8448eb211c80319c").count()).isEqualTo(second);
    try (Reader released =
        new InputStreamReader(
            new GZIPInputStream(Files.newInputStream(fixture(name + ".json.gz"))), UTF_8)) {
      assertKept(
          name, JsonParser.parseReader(released), JsonParser.parseString(capture.render("json")));
    }
  }

  /** Fields may have been added, but none may be gone or changed. */
  private static void assertKept(String where, JsonElement released, JsonElement now) {
    if (released instanceof JsonObject fields && now instanceof JsonObject nowFields) {
      fields
          .keySet()
          .forEach(key -> assertKept(where + "." + key, fields.get(key), nowFields.get(key)));
    } else if (released instanceof JsonArray items && now instanceof JsonArray nowItems) {
      assertThat(nowItems.size()).as(where + ".length").isEqualTo(items.size());
      for (int i = 0; i < items.size(); i++) {
        assertKept(where + "[" + i + "]", items.get(i), nowItems.get(i));
      }
    } else {
      assertThat(now).as(where).isEqualTo(released);
    }
  }

  private static Path fixture(String name) throws Exception {
    return Path.of(SavedFilesTest.class.getResource(name).toURI());
  }
}
