package shop;

import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.json.JsonMapper;

/** Makes garbage, most of it in Jackson. */
final class Catalog {
  private static final JsonMapper JSON = new JsonMapper();

  record Item(int id, String name, List<String> tags) {}

  private Catalog() {}

  static int render(int count) {
    List<Item> items = new ArrayList<>();
    for (int id = 0; id < count; id++) {
      items.add(new Item(id, "item " + id, List.of("shelf " + id % 7, "size " + id % 5)));
    }
    return JSON.readTree(JSON.writeValueAsString(items)).size();
  }
}
