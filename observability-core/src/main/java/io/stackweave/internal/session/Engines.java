package io.stackweave.internal.session;

import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.internal.aggregate.Origin;
import io.stackweave.internal.background.Clock;
import io.stackweave.internal.host.Host;
import io.stackweave.internal.host.OutputDirectory;
import io.stackweave.internal.host.room.Needs;
import io.stackweave.internal.probe.Link;
import io.stackweave.internal.probe.Probe;
import io.stackweave.internal.process.LiveProcess;
import io.stackweave.internal.spi.EngineOpener;
import io.stackweave.internal.store.CommandNaming;
import io.stackweave.internal.store.OwnNaming;
import io.stackweave.internal.symbols.nativecode.NativeSymbols;
import io.stackweave.internal.target.ProcessRoot;

/** Opens Stackweave. */
public final class Engines implements EngineOpener<Settings, Stackweave> {
  /** The note of a profile whose link to the probe was lost. */
  public static final String CUT_SHORT =
      "The profile ends early, because the JVM ended, or this command stood still for 10 s. What"
          + " the JVM did in its last half second is not in it.";

  /** A failure to load is not thrown: what is returned then only says why. */
  @Override
  public Stackweave open(Settings settings) {
    return open(settings, Clock.SYSTEM);
  }

  static Stackweave open(Settings settings, Clock clock) {
    Config config = Config.read(settings);
    OutputDirectory output = new OutputDirectory(settings);
    Engine engine;
    try {
      Needs.OPENING.require();
      LiveProcess process = LiveProcess.open(settings, config.cacheBytes() / 4);
      NativeSymbols symbols =
          new NativeSymbols(settings, config.cacheBytes() / 2, Probe.load(settings)::demangle);
      Origin origin = new Origin(Host.NAME, Host.PID, Host.VM);
      engine = new Engine(process, origin, new OwnNaming(symbols), config, output, clock);
    } catch (IllegalStateException e) {
      return new Unavailable(String.valueOf(e.getMessage()), config.problems(), output);
    } catch (RuntimeException | LinkageError e) {
      return new Unavailable("It failed to load: " + e, config.problems(), output);
    }
    engine.startBackgroundWork();
    return engine;
  }

  /**
   * For a command: samples the JVM at the other end of a link, and does all else in this one. It
   * takes only the captures that it is asked for.
   */
  public static Stackweave open(Link link, long pid, Settings settings, boolean allLines) {
    // Whoever may load the probe can read all of the JVM's memory anyway.
    Config config = Config.read(settings.with(Config.ALLOW_VALUES, "true"));
    ProcessRoot root = new ProcessRoot(pid);
    LiveProcess process = LiveProcess.behind(link, pid, config.cacheBytes() / 4);
    return new Engine(
        process,
        new Origin(Host.NAME, pid, process.vmName()),
        new CommandNaming(settings, root.path(), root::locate, allLines),
        config,
        new OutputDirectory(settings),
        Clock.SYSTEM);
  }

  /** Whether the settings start continuous mode or the stall watchdog. It loads no probe. */
  public static boolean worksUnasked(Settings settings) {
    Config config = Config.read(settings);
    return config.continuous() || !config.stallThreshold().isZero();
  }
}
