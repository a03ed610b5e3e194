package shop.sales;

import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import shop.services.Partner;
import shop.services.Pools;

/** Keeps its connection while it asks a partner. */
public final class Reservations {
  private static final HikariDataSource POOL = Pools.open("reservations", 4);

  private Reservations() {}

  public static boolean hold() throws SQLException, IOException {
    try (Connection connection = POOL.getConnection();
        Statement statement = connection.createStatement()) {
      Partner.url(250).openStream().close();
      return statement.execute("SELECT 1");
    }
  }
}
