package io.stackweave.internal.output.html;

import java.net.URI;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Joins JavaScript modules into one script, each in a scope of its own, so that a page is one file
 * and the build needs no Node.js. It knows named imports, and {@code export} before a constant, a
 * function or a class. ESLint refuses every other form.
 */
public final class Modules {
  private static final Pattern IMPORT =
      Pattern.compile("^import (?:(\\{[^}]*}) from )?'([^']+)';\n", Pattern.MULTILINE);
  private static final Pattern EXPORT =
      Pattern.compile("^export ((?:const|class|(?:async )?function) ([\\w$]+))", Pattern.MULTILINE);

  private final UnaryOperator<String> sources;
  private final StringBuilder script = new StringBuilder("const modules = {};\n");
  private final Set<String> begun = new HashSet<>();
  private final Set<String> done = new HashSet<>();

  private Modules(UnaryOperator<String> sources) {
    this.sources = sources;
  }

  /** Takes the first module's path, and what gives the text at a path. */
  public static String join(String main, UnaryOperator<String> sources) {
    Modules modules = new Modules(sources);
    modules.add(main);
    return modules.script.toString();
  }

  private void add(String path) {
    if (done.contains(path)) {
      return;
    }
    if (!begun.add(path)) {
      throw new IllegalStateException("The imports of " + path + " lead back to it");
    }
    String text =
        IMPORT
            .matcher(sources.apply(path).replace("\r\n", "\n"))
            .replaceAll(
                found -> {
                  String needed = URI.create(path).resolve(found.group(2)).getPath();
                  add(needed);
                  String names = found.group(1);
                  return names == null
                      ? ""
                      : Matcher.quoteReplacement(
                          "const " + names + " = modules['" + needed + "'];\n");
                });
    List<String> names = new ArrayList<>();
    String body =
        EXPORT
            .matcher(text)
            .replaceAll(
                found -> {
                  names.add(found.group(2));
                  return "$1";
                });
    script.append("modules['").append(path).append("'] = await (async () => {\n").append(body);
    script.append("return {").append(String.join(", ", names)).append("};\n})();\n");
    done.add(path);
  }
}
