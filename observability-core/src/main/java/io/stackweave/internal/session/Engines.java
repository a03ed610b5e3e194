package io.stackweave.internal.session;

import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.internal.host.Clock;
import io.stackweave.internal.host.OutputDirectory;
import io.stackweave.internal.host.room.Needs;
import io.stackweave.internal.spi.EngineOpener;

/** Opens Stackweave. */
public final class Engines implements EngineOpener<Settings, Stackweave> {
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
      engine = new Engine(settings, config, output, clock);
    } catch (IllegalStateException e) {
      return new Unavailable(String.valueOf(e.getMessage()), config.problems(), output);
    } catch (RuntimeException | LinkageError e) {
      return new Unavailable("It failed to load: " + e, config.problems(), output);
    }
    engine.startBackgroundWork();
    return engine;
  }
}
