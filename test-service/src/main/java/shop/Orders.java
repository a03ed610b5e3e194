package shop;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.stereotype.Component;

/** Uses H2 through a HikariCP pool. */
@Component
final class Orders implements AutoCloseable {
  private static final int CONNECTIONS = 10;
  private static final int ROWS = 1_000;

  private final HikariDataSource pool = new HikariDataSource();
  private final AtomicInteger placed = new AtomicInteger();

  record Order(int id, long turnover) {}

  Orders() throws SQLException {
    pool.setPoolName("orders");
    pool.setJdbcUrl("jdbc:h2:mem:shop");
    pool.setMaximumPoolSize(CONNECTIONS);
    try (Connection connection = pool.getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE TABLE orders (id INT PRIMARY KEY, amount INT)");
      statement.execute("CREATE ALIAS PAUSE FOR 'java.lang.Thread.sleep(long)'");
    }
  }

  /** The table's rows are reused, so that orders are no leak. */
  Order place() throws SQLException {
    int id = placed.incrementAndGet();
    try (Connection connection = pool.getConnection();
        PreparedStatement save = connection.prepareStatement("MERGE INTO orders VALUES (?, ?)");
        PreparedStatement sum = connection.prepareStatement("SELECT SUM(amount) FROM orders")) {
      save.setInt(1, id % ROWS);
      save.setInt(2, id % 97);
      save.executeUpdate();
      try (ResultSet result = sum.executeQuery()) {
        result.next();
        return new Order(id, result.getLong(1));
      }
    }
  }

  /** Holds a connection during a slow statement. */
  int reserve(int millis) throws SQLException {
    long start = System.nanoTime();
    try (Connection connection = pool.getConnection()) {
      Truth.add("Orders.reserve", "blockedNanos", System.nanoTime() - start);
      Truth.add("Orders.reserve", "lent", 1);
      try (PreparedStatement statement = connection.prepareStatement("CALL PAUSE(?)")) {
        statement.setLong(1, millis);
        statement.execute();
      }
    }
    return millis;
  }

  /** Never gives its connection back. */
  int audit() throws SQLException {
    pool.getConnection().setReadOnly(true);
    return pool.getHikariPoolMXBean().getActiveConnections();
  }

  @Override
  public void close() {
    pool.close();
  }
}
