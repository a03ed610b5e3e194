package io.stackweave.events;

import io.stackweave.testing.Jdk;
import io.stackweave.testing.LongTermJdks;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;

class LockEventTest {
  @ParameterizedTest
  @LongTermJdks
  void waitsAreTrueUnderWaitersAndHolders(Jdk jdk) {
    System.out.print(jdk.main(List.of(), LockScenes.class, Natives.mutex()).run());
  }
}
