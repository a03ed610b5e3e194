package io.stackweave.testing.incidents;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.stackweave.testing.incidents.Incident.Trouble;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * How a diagnosis did on an incident.
 *
 * @param right whether the first finding is a warning or worse, has the kind of one of the troubles
 *     and names what was planted; for a healthy JVM, whether there are notes at most
 * @param found how many of the troubles any finding names in that way, wherever it stands
 * @param got the kinds of the findings in their order, with the notes in brackets
 * @param summary the first finding's
 */
public record Verdict(boolean right, long found, String got, String summary) {
  /** Takes the output of {@code diagnose -f json}. */
  public static Verdict of(Incident incident, String json) {
    List<JsonObject> findings =
        JsonParser.parseString(json).getAsJsonObject().getAsJsonArray("findings").asList().stream()
            .map(JsonElement::getAsJsonObject)
            .toList();
    boolean right =
        incident.isHealthy()
            ? findings.stream().allMatch(Verdict::isNote)
            : !findings.isEmpty()
                && incident.troubles().stream().anyMatch(one -> names(findings.get(0), one));
    return new Verdict(
        right,
        incident.troubles().stream()
            .filter(one -> findings.stream().anyMatch(finding -> names(finding, one)))
            .count(),
        findings.isEmpty()
            ? "nothing"
            : findings.stream().map(Verdict::label).collect(Collectors.joining(", ")),
        findings.isEmpty() ? "" : text(findings.get(0), "summary"));
  }

  private static boolean names(JsonObject finding, Trouble trouble) {
    String said = text(finding, "summary") + " " + finding.get("where");
    return !isNote(finding)
        && text(finding, "kind").equals(trouble.kind())
        && (trouble.planted().isEmpty()
            || trouble.planted().stream()
                .anyMatch(
                    name ->
                        Pattern.compile("\\b" + Pattern.quote(name) + "\\b").matcher(said).find()));
  }

  private static String label(JsonObject finding) {
    return isNote(finding) ? "[" + text(finding, "kind") + "]" : text(finding, "kind");
  }

  private static boolean isNote(JsonObject finding) {
    return text(finding, "severity").equals("note");
  }

  private static String text(JsonObject finding, String name) {
    return finding.has(name) ? finding.get(name).getAsString() : "";
  }
}
