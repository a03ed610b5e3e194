package io.stackweave.internal.definitions;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class VirtualTest {
  @Test
  void aNameHasOnlyTheSharedNameThatIsMadeOfIt() {
    List<String> names =
        List.of(
            "",
            "7",
            "*",
            "job",
            "job-",
            "job-1",
            "job-17",
            "job-*",
            "job-1-2",
            "job-1*",
            "job-٣",
            "jab-1",
            Virtual.UNNAMED,
            Virtual.OTHERS);
    for (String name : names) {
      for (String other : names) {
        String shared = Virtual.sharedName(other);
        assertThat(Virtual.hasSharedName(name, shared))
            .as("%s as %s", name, shared)
            .isEqualTo(Virtual.sharedName(name).equals(shared));
      }
    }
  }
}
