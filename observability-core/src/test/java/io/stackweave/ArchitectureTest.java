package io.stackweave;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final List<String> PIPELINE =
      List.of(
          "host",
          "definitions",
          "arch",
          "target",
          "hotspot",
          "walker",
          "probe",
          "symbols",
          "threads",
          "output",
          "bridge",
          "inside",
          "aggregate",
          "sampling",
          "store",
          "session",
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
  void onlyTheProbesPackageUsesJna() {
    noClasses()
        .that()
        .resideOutsideOfPackage("..internal.probe..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("com.sun.jna..")
        .check(CORE);
  }
}
