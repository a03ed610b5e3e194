package io.stackweave.internal.output.html;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.Map;
import org.junit.jupiter.api.Test;

class ModulesTest {
  @Test
  void eachModuleComesOnceBeforeThoseThatImportIt() {
    Map<String, String> sources =
        Map.of(
            "page/main.js", "import {one} from '../a.js';\r\nimport './b.js';\r\nuse(one);\r\n",
            "page/b.js", "import {one,\n  two} from '../a.js';\n",
            "a.js", "export const one = '$1';\nexport async function two() {}\n");

    assertThat(Modules.join("page/main.js", sources::get))
        .containsOnlyOnce("const one = '$1';")
        .containsSubsequence(
            "return {one, two};",
            "modules['page/b.js'] =",
            "const {one} = modules['a.js'];\nuse(one);")
        .doesNotContain("import", "export", "\r");
  }

  @Test
  void aCycleIsRefused() {
    assertThatIllegalStateException()
        .isThrownBy(() -> Modules.join("a.js", path -> "import './a.js';\n"))
        .withMessageContaining("a.js");
  }
}
