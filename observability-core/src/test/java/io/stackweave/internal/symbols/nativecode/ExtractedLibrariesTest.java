package io.stackweave.internal.symbols.nativecode;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Mapping;
import io.stackweave.internal.target.LoadedModule;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.JarFile;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExtractedLibrariesTest {
  private static final String FLAGS = "-O2 -g -Wl,--build-id=none";

  @TempDir Path folder;

  @Test
  void zstdJniIsFoundOnTheClassPath() throws Exception {
    Path jar = Path.of(Zstd.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    String name = "lib" + jar.getFileName().toString().replace(".jar", ".so");
    Path file = folder.resolve(name.replace(".so", "8417763105528.so"));
    try (InputStream in =
        Zstd.class.getResourceAsStream("/linux/" + System.getProperty("os.arch") + "/" + name)) {
      Files.copy(in, file);
    }
    LoadedModule module = new MappedFile(file).module();
    long address = module.bias() + Fixtures.address(file, "ZSTD_compressBlock_doubleFast");
    try (NativeSymbols symbols = Fixtures.nativeSymbols(folder)) {
      Mapping whileOnDisk = symbols.frames(module, address, 0).get(0).region().mapping();
      symbols.clear();
      Files.delete(file);
      Frame frame = symbols.frames(module, address, 0).get(0);

      assertThat(frame.name()).isEqualTo("ZSTD_compressBlock_doubleFast");
      assertThat(frame.region().mapping()).isEqualTo(whileOnDisk);
      assertThat(whileOnDisk.name()).isEqualTo(name);
      assertThat(symbols.modules().get(0).source())
          .isEqualTo(".symtab in " + jar + "!/linux/" + System.getProperty("os.arch") + "/" + name);
    }
  }

  /** Spring Boot stores its jars, perhaps after a launch script; a war deflates them. */
  @ParameterizedTest
  @CsvSource({"true, '', 0", "true, '#!/bin/sh', 0", "false, '', 0", "true, '', 66000"})
  void aNestedJarOfAnyClassLoaderIsSearched(boolean stored, String script, int classes)
      throws IOException {
    Path built = Fixtures.library("gcc", "ledger.c", FLAGS);
    Map<String, byte[]> inner = new LinkedHashMap<>();
    inner.put("aix/libledger.so", new byte[100]);
    inner.put(
        "old/libdecoy.so",
        Files.readAllBytes(Fixtures.library("gcc", "ledger.c", FLAGS + " -DENTRY=ledger_other")));
    inner.put("linux/libledger.so", Files.readAllBytes(built));
    Map<String, byte[]> outer = new LinkedHashMap<>();
    for (int i = 0; i < classes; i++) {
      outer.put(i + ".class", new byte[0]);
    }
    outer.put("lib/broken.jar", new byte[100]);
    outer.put("lib/ledger.jar", zip(inner, false));
    Path jar = Files.write(folder.resolve("app.jar"), script.getBytes(StandardCharsets.UTF_8));
    Files.write(jar, zip(outer, stored), StandardOpenOption.APPEND);
    Path file = Files.copy(built, folder.resolve("jna5521904.tmp"));
    LoadedModule module = new MappedFile(file).module();
    Files.delete(file);

    try (JarFile open = new JarFile(jar.toFile());
        NativeSymbols symbols = Fixtures.nativeSymbols(folder)) {
      List<Frame> frames =
          symbols.frames(module, module.bias() + Fixtures.address(built, "marker"), 0);

      assertThat(frames).extracting(Frame::name).containsExactly("post", "settle", "ledger_total");
      assertThat(symbols.modules().get(0).name()).isEqualTo("libledger.so");
      assertThat(symbols.modules().get(0).source())
          .isEqualTo("DWARF in " + open.getName() + "!/lib/ledger.jar!/linux/libledger.so");
    }
  }

  @Test
  void withNoJarTheSonameStandsInForARandomName() throws IOException {
    Path built = Fixtures.library("gcc", "ledger.c", "-O2 -Wl,-soname,libledger.so.1");
    LoadedModule module =
        new MappedFile(Files.copy(built, folder.resolve("lib90210443.so"))).module();
    try (NativeSymbols symbols = Fixtures.nativeSymbols(folder)) {
      assertThat(symbols.frames(module, module.bias() + 16, 0).get(0).name())
          .isEqualTo("libledger.so.1+0x10");
    }
  }

  private static byte[] zip(Map<String, byte[]> files, boolean stored) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream out = new ZipOutputStream(bytes)) {
      out.setComment("made by a test");
      for (Map.Entry<String, byte[]> file : files.entrySet()) {
        ZipEntry entry = new ZipEntry(file.getKey());
        if (stored) {
          CRC32 crc = new CRC32();
          crc.update(file.getValue());
          entry.setMethod(ZipEntry.STORED);
          entry.setSize(file.getValue().length);
          entry.setCrc(crc.getValue());
        }
        out.putNextEntry(entry);
        out.write(file.getValue());
      }
    }
    return bytes.toByteArray();
  }
}
