package io.stackweave.events;

import io.stackweave.testing.Jdk;
import io.stackweave.testing.LongTermJdks;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LockEventTest {
  @ParameterizedTest
  @LongTermJdks
  void waitsAreTrueUnderWaitersAndHolders(Jdk jdk) {
    System.out.print(jdk.main(List.of(), LockScenes.class, Natives.mutex()).run());
  }

  /** JDK 21 keeps a virtual thread on its carrier at a monitor, and 25 does not. */
  @ParameterizedTest
  @EnumSource(names = {"JDK21", "JDK25"})
  void virtualThreadsWaitAndHold(Jdk jdk) {
    System.out.print(jdk.main(List.of(), VirtualLockScenes.class, Natives.mutex()).run());
  }
}
