package io.stackweave.internal.hotspot.tables;

import io.stackweave.internal.target.Memory;

/**
 * What a VM says of itself.
 *
 * @param release the JDK's feature release
 * @param name as {@code java.vm.name} and {@code java.vm.version} give it
 * @param build tells this very build from any other
 */
public record VmVersion(int release, String name, String build) {
  public static VmVersion read(Memory memory, VmStructs structs) {
    String build =
        memory.text(memory.word(structs.get("Abstract_VM_Version::_s_internal_vm_info_string")));
    // The VM of JDK 8 has a version number of its own, which is 25.
    int release =
        structs.has("JDK_Version::_current")
            ? memory.u8(structs.get("JDK_Version::_current") + structs.get("JDK_Version::_major"))
            : memory.i32(structs.get("Abstract_VM_Version::_vm_major_version"));
    return new VmVersion(release, build.replaceFirst("(?s) \\((.*?)\\) for .*", " $1"), build);
  }
}
