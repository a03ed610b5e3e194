package shop.sales;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicInteger;
import shop.services.Pools;

/** Returns early for every third order, without closing its connection. */
public final class Refunds {
  private static final HikariDataSource POOL = Pools.open("refunds", 8);
  private static final AtomicInteger ORDERS = new AtomicInteger();

  private Refunds() {}

  public static boolean issue() throws SQLException {
    Connection connection = POOL.getConnection();
    if (ORDERS.incrementAndGet() % 3 == 0) {
      return false;
    }
    connection.createStatement().execute("SELECT 1");
    connection.close();
    return true;
  }
}
