package io.stackweave.internal.output.html;

import io.stackweave.internal.output.text.JsonObject;
import io.stackweave.internal.output.text.Names;
import java.io.IOException;
import java.util.List;
import java.util.function.IntFunction;

/** The page of a diagnosis. It carries other pages, and opens each from a link. */
public final class FindingsPage {
  private FindingsPage() {}

  public static void write(
      List<String> facts, JsonObject data, int pageCount, IntFunction<String> pages, Appendable out)
      throws IOException {
    Page page = new Page("diagnosis", out);
    page.carries("explorer", "threads");
    page.begin("Diagnosis", false, facts, List.of(), data);
    page.array("pages", pageCount, i -> Names.json(pages.apply(i)));
    page.end();
  }
}
