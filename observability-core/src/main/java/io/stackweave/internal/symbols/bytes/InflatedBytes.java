package io.stackweave.internal.symbols.bytes;

import static io.stackweave.internal.symbols.bytes.DeflateDecoder.PAGE;
import static io.stackweave.internal.symbols.bytes.DeflateDecoder.PAGE_START;

import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.Checksum;
import org.jspecify.annotations.Nullable;

/**
 * Random access to deflated data. What is small beside the allowance is inflated at the first read,
 * and kept. Of the rest there is no copy on the heap or on disk: the first read decodes everything
 * once, to verify the checksum and to note checkpoints. A page is then decoded from the nearest
 * checkpoint, or from where the last read ended. Data of a middle size is read through zlib at
 * first, and gets checkpoints only when going back to its start has cost as much as they do.
 */
public final class InflatedBytes extends Bytes {
  private static final long LARGEST = 4L << 30;
  private static final int CHECKPOINT_BYTES = PAGE_START + 1024;

  /** A debug file has up to eight sections, which must leave room for its indexes. */
  private static final int PARTS_OF_ALLOWANCE = 12;

  /** Up to this size, noting checkpoints is quick enough to be left to a later read. */
  private static final long LARGEST_FOR_ZLIB = 8 << 20;

  /** About how many passes of zlib cost as much as one of a cold decoder. */
  private static final int ZLIB_PASSES = 6;

  private static final class Page implements PartCache.Part {
    final byte[] data;

    Page(byte[] data) {
      this.data = data;
    }

    @Override
    public long heapBytes() {
      return data.length;
    }
  }

  private static final class Checkpoint {
    final DeflateDecoder.State state;
    final byte[] history;

    Checkpoint(DeflateDecoder.State state, byte[] history) {
      this.state = state;
      this.history = history;
    }
  }

  private final Bytes source;
  private final Checksum checksum;
  private final long expectedChecksum;
  private final PartCache pages;
  private final Allowance allowance;
  private final long owner;

  /** By page number. */
  private final TreeMap<Long, Checkpoint> checkpoints = new TreeMap<>();

  private boolean vouchedFor;
  private boolean verified;
  private byte @Nullable [] kept;

  /** Weak, since it is large and the allowance does not pay for it. */
  private WeakReference<DeflateDecoder> lastDecoder = new WeakReference<>(null);

  /** Weak for the same reason. The JDK frees its native part. */
  private WeakReference<ZlibStream> lastStream = new WeakReference<>(null);

  /** How many more bytes zlib may give before checkpoints are noted. */
  private long zlibCredit;

  private boolean hasCheckpoints;

  /** The page that the last decoder would give next, or -1. */
  private long nextPage = -1;

  /** The page that was decoded last. The cache may have a copy. */
  private byte[] decoded = new byte[0];

  /** That, or a page from the cache. */
  private byte[] current = decoded;

  private long currentNumber = -1;

  private InflatedBytes(
      Bytes source, long size, Checksum checksum, long expected, PartCache pages, Allowance heap) {
    super(size);
    if (size > LARGEST) {
      throw new BadFileException("compressed data claims to hold more than 4 GB");
    }
    this.source = source;
    this.checksum = checksum;
    this.expectedChecksum = expected;
    this.pages = pages;
    this.allowance = heap;
    this.owner = pages.newOwner();
  }

  /** Reads an RFC 1950 stream, as in a compressed ELF section. */
  public static Bytes ofZlib(Bytes stream, long size, PartCache pages, Allowance heap) {
    long adler = Long.reverseBytes(stream.at(stream.size() - 4).u32()) >>> 32;
    return new InflatedBytes(stream.from(2), size, new Adler32(), adler, pages, heap);
  }

  public static Bytes ofZipEntry(Bytes data, long size, long crc, PartCache pages, Allowance heap) {
    return new InflatedBytes(data, size, new CRC32(), crc, pages, heap);
  }

  /** Says that another checksum has proved the compressed bytes, which can spare a pass. */
  public synchronized void vouchFor() {
    vouchedFor = true;
  }

  @Override
  protected synchronized void copy(long position, byte[] into, int offset, int length) {
    if (!verified) {
      verify();
    }
    if (kept != null) {
      System.arraycopy(kept, (int) position, into, offset, length);
      return;
    }
    for (int done = 0; done < length; ) {
      long number = (position + done) / PAGE;
      int start = (int) ((position + done) % PAGE);
      int count = Math.min(length - done, PAGE - start);
      if (number != currentNumber) {
        Page cached = pages.find(owner, number, Page.class);
        current = cached != null ? cached.data : decode(number);
        currentNumber = number;
      }
      System.arraycopy(current, start, into, offset + done, count);
      done += count;
    }
  }

  private void verify() {
    if (size() <= Math.min(allowance.left() / PARTS_OF_ALLOWANCE, 1 << 30)) {
      allowance.spend(size());
      kept = inflateAll();
    } else {
      allowance.spend(lengthOf(0));
      decoded = new byte[lengthOf(0)];
      if (size() <= LARGEST_FOR_ZLIB) {
        if (!vouchedFor) {
          verifyByZlib();
        }
        zlibCredit = ZLIB_PASSES * size();
      } else {
        noteCheckpoints();
      }
    }
    verified = true;
  }

  /** Ends a pass over all of it. */
  private void checkSum() {
    long sum = checksum.getValue();
    checksum.reset();
    if (sum != expectedChecksum) {
      throw new BadFileException("damaged: compressed data has the wrong checksum");
    }
  }

  private byte[] inflateAll() {
    byte[] all = new byte[(int) size()];
    try (ZlibStream stream = new ZlibStream(source)) {
      stream.next(all, all.length);
    }
    checksum.update(all);
    checkSum();
    return all;
  }

  private void verifyByZlib() {
    try (ZlibStream stream = new ZlibStream(source)) {
      for (long number = 0; number * PAGE < size(); number++) {
        stream.next(decoded, lengthOf(number));
        checksum.update(decoded, 0, lengthOf(number));
      }
    }
    checkSum();
  }

  private void noteCheckpoints() {
    // The square root balances the checkpoints' memory against the time to reach a page.
    long pageCount = size() / PAGE;
    long affordable = allowance.left() / 2 / CHECKPOINT_BYTES;
    long spacing =
        1 + Math.max((long) Math.sqrt((double) pageCount) / 3, pageCount / (affordable + 1));
    DeflateDecoder decoder = decoder();
    decoder.rewind();
    for (long number = 0; number * PAGE < size(); number++) {
      if (number > 0) {
        decoder.turnPage();
        if (number % spacing == 0) {
          allowance.spend(CHECKPOINT_BYTES);
          checkpoints.put(number, new Checkpoint(decoder.state(), decoder.history()));
        }
      }
      checksum.update(decoder.output, PAGE_START, decodePage(decoder, number));
    }
    checkSum();
    hasCheckpoints = true;
  }

  private byte[] decode(long wanted) {
    currentNumber = -1;
    if (zlibCredit > 0) {
      decodeByZlib(wanted);
    } else {
      decodeFromCheckpoint(wanted);
    }
    int length = lengthOf(wanted);
    pages.offer(owner, wanted, length, () -> new Page(Arrays.copyOf(decoded, length)));
    return decoded;
  }

  private void decodeByZlib(long wanted) {
    ZlibStream stream = lastStream.get();
    // A read that fails leaves the stream in the middle of a page.
    lastStream.clear();
    if (stream == null) {
      stream = new ZlibStream(source);
    } else if (stream.position() > wanted * PAGE) {
      stream.rewind();
    }
    for (long number = stream.position() / PAGE; number <= wanted; number++) {
      stream.next(decoded, lengthOf(number));
      zlibCredit -= lengthOf(number);
    }
    lastStream = new WeakReference<>(stream);
  }

  private void decodeFromCheckpoint(long wanted) {
    if (!hasCheckpoints) {
      noteCheckpoints();
    }
    Map.Entry<Long, Checkpoint> nearest = checkpoints.floorEntry(wanted);
    long number = nearest == null ? 0 : nearest.getKey();
    DeflateDecoder decoder = decoder();
    if (nextPage >= number && nextPage <= wanted) {
      number = nextPage;
    } else if (nearest != null) {
      Checkpoint checkpoint = Objects.requireNonNull(nearest.getValue());
      decoder.resume(checkpoint.state, checkpoint.history);
    } else {
      decoder.rewind();
    }
    nextPage = -1;
    for (; number < wanted; number++) {
      decodePage(decoder, number);
      decoder.turnPage();
    }
    int length = decodePage(decoder, wanted);
    System.arraycopy(decoder.output, PAGE_START, decoded, 0, length);
    if (length == PAGE) {
      decoder.turnPage();
      nextPage = wanted + 1;
    }
  }

  private int lengthOf(long page) {
    return (int) Math.min(PAGE, size() - page * PAGE);
  }

  private DeflateDecoder decoder() {
    DeflateDecoder decoder = lastDecoder.get();
    if (decoder == null) {
      decoder = new DeflateDecoder(source);
      lastDecoder = new WeakReference<>(decoder);
      nextPage = -1;
    }
    return decoder;
  }

  private int decodePage(DeflateDecoder decoder, long number) {
    int length = decoder.decodePage();
    if (length != lengthOf(number)) {
      throw DeflateDecoder.damaged();
    }
    return length;
  }
}
