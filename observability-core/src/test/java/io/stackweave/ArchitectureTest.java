package io.stackweave;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArchitectureTest {
  private static final List<String> PIPELINE =
      List.of(
          "spi",
          "options",
          "host",
          "background",
          "definitions",
          "arch",
          "target",
          "hotspot",
          "walker",
          "probe",
          "symbols",
          "threads",
          "locks",
          "values",
          "javathreads",
          "output",
          "vitals",
          "bridge",
          "process",
          "aggregate",
          "virtual",
          "queues",
          "sampling",
          "heap",
          "store",
          "session",
          "outside",
          "resident",
          "diagnosis",
          "tooling");
  private static final JavaClasses CORE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.stackweave");

  @Test
  void noStageUsesALaterOne() {
    List<String> packages =
        PIPELINE.stream().map(stage -> "io.stackweave.internal." + stage + "..").toList();
    for (int stage = 0; stage + 1 < packages.size(); stage++) {
      noClasses()
          .that()
          .resideInAPackage(packages.get(stage))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(packages.subList(stage + 1, packages.size()).toArray(String[]::new))
          .check(CORE);
    }
    noClasses()
        .that()
        .resideOutsideOfPackages(packages.toArray(String[]::new))
        .should()
        .resideInAPackage("..internal..")
        .check(CORE);
  }

  @Test
  void coreHasNoPackageCycle() {
    slices().matching("(**)").should().beFreeOfCycles().check(CORE);
  }

  /** From the sources, since the other modules are built later. */
  @Test
  void noModuleHasAPackageCycle() throws IOException {
    assertThat(PackageGraph.ofSourcesUnder(Path.of("..")).packagesInCycles()).isEmpty();
  }

  @Test
  void aCycleIsSeenAtAnyDepth(@TempDir Path root) throws IOException {
    Path sources = Files.createDirectories(root.resolve("module/src/main/java"));
    Map<String, String> uses = Map.of("a", "a.b.c.d", "a.b.c.d", "e", "e", "a", "f", "a");
    for (Map.Entry<String, String> use : uses.entrySet()) {
      Files.writeString(
          sources.resolve(use.getKey() + ".java"),
          "package io.stackweave.%s;\nimport io.stackweave.%s.Type;\n"
              .formatted(use.getKey(), use.getValue()));
    }
    assertThat(PackageGraph.ofSourcesUnder(root).packagesInCycles())
        .containsOnlyKeys("io.stackweave.a", "io.stackweave.a.b.c.d", "io.stackweave.e");
  }

  @Test
  void aggregatingKnowsNoProbe() {
    noClasses()
        .that()
        .resideInAPackage("..internal.aggregate..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("..internal.probe..", "..internal.process..")
        .check(CORE);
  }

  /** Any other use would load the application's JNA, and enable native access for it. */
  @Test
  void onlyTheLinkerUsesJna() {
    noClasses()
        .that()
        .haveNameNotMatching(".*\\.JnaLinker.*")
        .should()
        .dependOnClassesThat()
        .haveNameMatching("com\\.sun\\.jna\\.(?!JNIEnv).*")
        .check(CORE);
  }
}
