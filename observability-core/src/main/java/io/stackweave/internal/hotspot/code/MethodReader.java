package io.stackweave.internal.hotspot.code;

import io.stackweave.internal.hotspot.tables.CompressedInts;
import io.stackweave.internal.hotspot.tables.Ledger;
import io.stackweave.internal.hotspot.tables.Symbols;
import io.stackweave.internal.hotspot.tables.Varying;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.function.LongUnaryOperator;
import java.util.regex.Pattern;

/** Copies a Method out of metaspace. Anything that is not one is {@link Unreadable}. */
public final class MethodReader {
  private static final int ACC_NATIVE = 0x100;
  private static final int MAX_LINES = 1 << 16;

  /**
   * The loader's name and id is not exported, but lies within these words after the link to the
   * next loader.
   */
  private static final int LOADER_NAME_REACH = 4;

  private static final Pattern LOADER_NAME = Pattern.compile("'(app|platform)'|.+ @\\p{XDigit}+");

  private final Memory memory;
  private final CompressedInts ints;
  private final long constMethod,
      accessFlags,
      constants,
      codeSize,
      nameIndex,
      signatureIndex,
      flags,
      hasLines,
      constMethodSize;
  private final long poolHolder, sourceFileIndex;
  private final boolean poolNamesSource;
  private final Symbols symbols;
  private final LongUnaryOperator diesAlone;
  private final long className, classConstants, loaderData, loaderHandle, nextLoader;
  private long loaderName;

  public MethodReader(Memory memory, VmStructs structs, Ledger ledger) {
    this.memory = memory;
    ints = new CompressedInts(ledger, memory::u8);
    constMethod = structs.get("Method::_constMethod");
    accessFlags = structs.get("Method::_access_flags");
    constants = structs.get("ConstMethod::_constants");
    codeSize = structs.get("ConstMethod::_code_size");
    nameIndex = structs.get("ConstMethod::_name_index");
    signatureIndex = structs.get("ConstMethod::_signature_index");
    flags = structs.get("ConstMethod::_flags._flags");
    hasLines = structs.get("ConstMethodFlags::_misc_has_linenumber_table");
    constMethodSize = structs.get("sizeof ConstMethod");
    poolHolder = structs.get("ConstantPool::_pool_holder");
    symbols = new Symbols(memory, structs);
    poolNamesSource = !structs.has("InstanceKlass::_source_file_name_index");
    sourceFileIndex =
        structs.get(
            (poolNamesSource ? "ConstantPool" : "InstanceKlass") + "::_source_file_name_index");
    classConstants = structs.get("InstanceKlass::_constants");
    className = structs.get("Klass::_name");
    loaderData = structs.get("Klass::_class_loader_data");
    loaderHandle = structs.get("ClassLoaderData::_class_loader");
    diesAlone = ledger.reader(Varying.CLASS_DIES_ALONE);
    nextLoader = structs.get("ClassLoaderData::_next");
  }

  long pool(long method) {
    return memory.word(memory.word(method + constMethod) + constants);
  }

  /** Reads past what {@link Memory} has kept. */
  JavaClass readHolderAnew(long method) {
    memory.forget();
    return readClass(pool(method));
  }

  boolean isNative(long method) {
    return (memory.u16(method + accessFlags) & ACC_NATIVE) != 0;
  }

  JavaMethod readMethod(long method, Methods.Sighting holder) {
    long body = memory.word(method + constMethod);
    long pool = memory.word(body + constants);
    long code = body + constMethodSize;
    int size = memory.u16(body + codeSize);
    char[] lines =
        (memory.u16(body + flags) & hasLines) == 0 ? new char[0] : readLines(code + size);
    String descriptor = symbols.constant(pool, memory.u16(body + signatureIndex));
    Unreadable.within(descriptor.indexOf('('), 0, 0);
    return new JavaMethod(
        holder,
        symbols.constant(pool, memory.u16(body + nameIndex)),
        descriptor,
        isNative(method),
        code,
        size,
        lines);
  }

  JavaClass readClass(long pool) {
    long klass = holder(pool);
    // A method handle's intrinsic has a pool of its own, with nothing but its name.
    long classPool = memory.word(klass + classConstants);
    int file = memory.u16((poolNamesSource ? classPool : klass) + sourceFileIndex);
    return JavaClass.of(
        symbols.text(memory.word(klass + className)),
        file == 0 ? "" : symbols.constant(classPool, file),
        loader(memory.word(klass + loaderData)));
  }

  long holder(long pool) {
    return memory.word(pool + poolHolder);
  }

  private String loader(long data) {
    if (memory.word(data + loaderHandle) == 0) {
      return "bootstrap";
    }
    if (diesAlone.applyAsLong(data) != 0) {
      return "";
    }
    for (int word = 1; loaderName == 0 && word <= LOADER_NAME_REACH; word++) {
      loaderName =
          loaderNameAt(data + nextLoader + 8L * word).isEmpty() ? 0 : nextLoader + 8L * word;
    }
    return loaderName == 0 ? "" : loaderNameAt(data + loaderName);
  }

  private String loaderNameAt(long field) {
    try {
      String name = symbols.text(memory.word(field));
      return loaderName != 0 || LOADER_NAME.matcher(name).matches() ? name : "";
    } catch (Unreadable notASymbol) {
      return "";
    }
  }

  /**
   * Each entry is a step in index and line: five and three bits of a byte, or 0xff and two
   * integers. 0 ends them.
   */
  private char[] readLines(long table) {
    StringBuilder pairs = new StringBuilder();
    int bci = 0;
    int line = 0;
    ints.position = table;
    for (int step = ints.rawByte(); step != 0; step = ints.rawByte()) {
      bci += step == 0xff ? ints.signed() : step >> 3;
      line += step == 0xff ? ints.signed() : step & 7;
      Unreadable.within(pairs.append((char) bci).append((char) line).length(), 0, 2L * MAX_LINES);
    }
    return pairs.toString().toCharArray();
  }
}
