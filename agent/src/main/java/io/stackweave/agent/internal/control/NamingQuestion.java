package io.stackweave.agent.internal.control;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The native addresses of a capture, which the agent asks the command to name. All are link-time
 * addresses, so the command needs to know nothing of where the modules are loaded.
 *
 * @param symbolsPath the JVM's setting of that name, or empty
 */
public record NamingQuestion(String symbolsPath, List<Addresses> modules) implements Reply {
  /** Stands for the start of a function that the unwind tables do not know. */
  public static final long UNKNOWN_START = 0;

  /**
   * One module's.
   *
   * @param origin the address of its ELF header
   * @param image its bytes if it has no file, as the vDSO; otherwise none
   * @param pairs each address, and the start of its function
   */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  public record Addresses(String path, String buildId, long origin, byte[] image, long[] pairs) {}

  void write(WireOutput out) throws IOException {
    out.string(symbolsPath);
    out.number(modules.size());
    for (Addresses module : modules) {
      out.string(module.path);
      out.string(module.buildId);
      out.number(module.origin);
      out.bytes(module.image);
      out.number(module.pairs.length);
      for (long address : module.pairs) {
        out.number(address);
      }
    }
    out.finish();
  }

  static NamingQuestion read(WireInput in) throws IOException {
    String symbolsPath = in.string();
    List<Addresses> modules = new ArrayList<>();
    for (long left = in.number(); left > 0; left--) {
      Addresses module =
          new Addresses(in.string(), in.string(), in.number(), in.bytes(), new long[in.integer()]);
      for (int i = 0; i < module.pairs.length; i++) {
        module.pairs[i] = in.number();
      }
      modules.add(module);
    }
    return new NamingQuestion(symbolsPath, modules);
  }
}
