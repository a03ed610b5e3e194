package io.stackweave.internal.symbols.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.internal.definitions.Frame;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class KernelSymbolsTest {
  @Test
  void anAddressGetsTheFunctionThatHoldsItOrNone() throws IOException {
    KernelSymbols symbols =
        read(
            """
            ffffffffc0001000 t xfs_read\t[xfs]
            ffffffff81000100 t __do_sys_getpid
            ffffffff81000100 T sys_getpid
            ffffffff810001f0 T __pfx_vfs_read
            ffffffff81000200 T vfs_read
            ffffffff81000300 D some_data
            """);

    assertThat(symbols.at(0xffffffff81000100L)).isEqualTo(Frame.kernel("sys_getpid", ""));
    assertThat(symbols.at(0xffffffff810002ffL)).isEqualTo(Frame.kernel("vfs_read", ""));
    assertThat(symbols.at(0xffffffffc0001010L)).isEqualTo(Frame.kernel("xfs_read", "[xfs]"));
    for (long outside :
        new long[] {0xffffffff810000ffL, 0xffffffff81000300L, 0xffffffffc0101000L, 0x7f00}) {
      assertThat(symbols.at(outside)).isEqualTo(KernelSymbols.UNKNOWN);
    }
  }

  @Test
  void hiddenAddressesGiveAnEmptyTable() throws IOException {
    assertThat(read("0000000000000000 T vfs_read\n").isEmpty()).isTrue();
  }

  private static KernelSymbols read(String text) throws IOException {
    return KernelSymbols.read(new ByteArrayInputStream(text.getBytes(UTF_8)));
  }
}
