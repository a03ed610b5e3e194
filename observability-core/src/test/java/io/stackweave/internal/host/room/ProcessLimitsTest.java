package io.stackweave.internal.host.room;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The files are spelt as the kernel's documents of both versions of control groups give them. */
class ProcessLimitsTest {
  @TempDir Path root;

  private ProcessLimits with(String... namesAndContents) throws IOException {
    for (int i = 0; i < namesAndContents.length; i += 2) {
      Path file = root.resolve(namesAndContents[i]);
      Files.createDirectories(file.getParent());
      Files.writeString(file, namesAndContents[i + 1]);
    }
    return new ProcessLimits(root.resolve("proc"), root.resolve("groups"));
  }

  @Test
  void theChargeIsThatOfTheGroupWithTheLeastToSpare() throws IOException {
    ProcessLimits second =
        with(
            "proc/cgroup",
            "0::/pod/app",
            "groups/pod/memory.max",
            "1000",
            "groups/pod/memory.current",
            "900",
            "groups/pod/memory.stat",
            "kernel_stack 5\nkernel 30\nsock 2\ninactive_file 40\nactive_file 10",
            "groups/pod/app/memory.max",
            "800",
            "groups/pod/app/memory.current",
            "100");
    assertThat(second.memoryCharge()).contains(new MemoryCharge(1000, 900, 50, 32));

    ProcessLimits first =
        with(
            "proc/cgroup",
            "4:memory:/",
            "groups/memory/memory.limit_in_bytes",
            "500",
            "groups/memory/memory.usage_in_bytes",
            "400",
            "groups/memory/memory.kmem.usage_in_bytes",
            "7",
            "groups/memory/memory.stat",
            "inactive_file 1\ntotal_inactive_file 20");
    assertThat(first.memoryCharge()).contains(new MemoryCharge(500, 400, 20, 7));
  }

  @Test
  void aLoadIsAShareOfTheQuotaInEitherVersionOfControlGroups() throws IOException {
    String stat = "7 (a b) S 1 1 1 0 -1 0 0 0 0 0 %d 10 0";
    for (String[] files :
        new String[][] {
          {"0::/", "groups/cpu.max", "50000 100000", "groups/cpu.stat", "usage_usec %d00000"},
          {
            "2:cpu,cpuacct:/",
            "groups/cpu,cpuacct/cpu.cfs_quota_us",
            "25000",
            "groups/cpu,cpuacct/cpuacct.usage",
            "%d00000000"
          }
        }) {
      CpuTimes[] times = new CpuTimes[2];
      for (int second = 0; second < 2; second++) {
        ProcessLimits limits =
            with(
                "proc/cgroup",
                files[0],
                "groups/cpu,cpuacct/cpu.cfs_period_us",
                "50000",
                "self/stat",
                stat.formatted(25 * second),
                files[1],
                files[2],
                files[3],
                files[4].formatted(1 + 4 * second));
        times[second] = CpuTimes.read(root, limits, 1, second * 1_000_000_000L);
      }
      assertThat(times[1].processLoadSince(times[0])).isEqualTo(0.5);
      assertThat(times[1].systemLoadSince(times[0])).isEqualTo(0.8);
    }
  }

  @Test
  void withNoQuotaTheSystemIsTheProcessorsThatTheProcessMayUse() throws IOException {
    String stat = "cpu  9 9 9 9 9 9 9 9\ncpu0 %d 0 0 0 0 0 0 0\ncpu1 %d 0 0 %d 0 0 0 0\nintr 1";
    ProcessLimits limits =
        with("self/status", "Cpus_allowed_list:\t1-2,5", "stat", stat.formatted(0, 0, 0));
    CpuTimes before = CpuTimes.read(root, limits, 3, 0);
    with("stat", stat.formatted(100, 25, 75));

    assertThat(CpuTimes.read(root, limits, 3, 1).systemLoadSince(before)).isEqualTo(0.25);
  }

  @Test
  void theTightestGroupCountsAndCachedFilesAreFree() throws IOException {
    ProcessLimits limits =
        with(
            "proc/cgroup", "0::/pod/app\n",
            "groups/pod/memory.max", "1000\n",
            "groups/pod/memory.current", "950\n",
            "groups/pod/memory.stat", "anon 900\ninactive_file 30\nactive_file 12\n",
            "groups/pod/app/memory.max", "max\n",
            "groups/pod/app/memory.current", "900\n",
            "groups/pod/pids.max", "100\n",
            "groups/pod/pids.current", "50\n",
            "groups/pod/app/pids.max", "40\n",
            "groups/pod/app/pids.current", "37\n");
    assertThat(limits.spareMemory()).isEqualTo(92);
    assertThat(limits.spareThreads()).isEqualTo(3);
  }

  @Test
  void aContainerOfTheFirstVersionHasItsGroupAtTheTop() throws IOException {
    ProcessLimits limits =
        with(
            "proc/cgroup", "7:pids:/docker/1f\n4:memory:/docker/1f\n3:cpu,cpuacct:/docker/1f\n",
            "groups/memory/memory.limit_in_bytes", "1000\n",
            "groups/memory/memory.usage_in_bytes", "990\n",
            "groups/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 5\n",
            "groups/memory/docker/memory.limit_in_bytes", "9223372036854771712\n",
            "groups/memory/docker/memory.usage_in_bytes", "990\n");
    assertThat(limits.spareMemory()).isEqualTo(15);
    assertThat(limits.spareThreads()).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void addressSpaceIsWhatTheSoftLimitLeaves() throws IOException {
    ProcessLimits limits =
        with(
            "proc/limits",
                "Max open files  1024  4096  files\nMax address space  4096000  unlimited  bytes\n",
            "proc/status", "Name:\tjava\nVmPeak:\t 3999 kB\nVmSize:\t    3000 kB\n");
    assertThat(limits.spareAddressSpace()).isEqualTo(1_024_000);
  }

  @Test
  void descriptorsAreCountedOnlyNearTheLimit() throws IOException {
    ProcessLimits limits =
        with(
            "proc/limits",
            "Max open files  70  99  files\n",
            "proc/status",
            "FDSize:\t64\n",
            "proc/fd/0",
            "",
            "proc/fd/1",
            "");
    assertThat(limits.spareDescriptors(6)).isEqualTo(6);
    assertThat(limits.spareDescriptors(8)).isEqualTo(68);
  }

  @Test
  void missingAndOddFilesMeanNoLimit() throws IOException {
    for (ProcessLimits limits :
        List.of(
            with(),
            with(
                "proc/cgroup",
                "odd\n0::/\n",
                "groups/memory.max",
                "12\n",
                "groups/pids.max",
                "",
                "proc/limits",
                "Max address space"))) {
      assertThat(List.of(limits.spareMemory(), limits.spareThreads(), limits.spareAddressSpace()))
          .containsOnly(Long.MAX_VALUE);
    }
  }
}
