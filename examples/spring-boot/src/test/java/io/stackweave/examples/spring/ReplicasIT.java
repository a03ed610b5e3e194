package io.stackweave.examples.spring;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.testing.Child;
import io.stackweave.testing.Collector;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.store.ProfileStore;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Spring Boot's own resource is the same in every replica. */
@Tag("slow")
class ReplicasIT {
  @Test
  void twoReplicasAreDistinctInTheStore(@TempDir Path directory) throws Exception {
    try (ProfileStore store = new ProfileStore();
        Collector collector = store.collector(directory);
        Child one = start(collector, directory);
        Child other = start(collector, directory)) {
      store.await(it -> label(it, "process.pid").size() == 2);

      assertThat(store.losses()).isEmpty();
      assertThat(label(store, "process.pid"))
          .containsExactlyInAnyOrder("" + one.process().pid(), "" + other.process().pid());
      assertThat(label(store, "service.instance.id")).hasSize(2);
      assertThat(label(store, "service_name")).containsExactly("reports");
    }
  }

  /** Of the profiles that have Boot's resource, and not the one from before it was known. */
  private static Set<String> label(ProfileStore store, String name) {
    return store.series().stream()
        .filter(series -> series.labels().containsKey("team"))
        .map(series -> series.labels().get(name))
        .collect(toSet());
  }

  private static Child start(Collector collector, Path directory) {
    return Jdk.JDK21
        .java("-XX:TieredStopAtLevel=1", "-jar", "target/stackweave-example-spring-boot.jar")
        .with("--server.port=0", "--stackweave.output-dir=" + directory)
        .with("--stackweave.continuous.period=1s", "--stackweave.continuous.wall-interval=500ms")
        .with("--management.opentelemetry.resource-attributes.team=reporting")
        .with("--stackweave.export.endpoint=http://" + collector.address("http/protobuf"))
        .with("--stackweave.export.resource-on-samples=true")
        .start();
  }
}
