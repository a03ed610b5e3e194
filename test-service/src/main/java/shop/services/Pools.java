package shop.services;

import com.zaxxer.hikari.HikariDataSource;

/** Pools of connections to H2. */
public final class Pools {
  private Pools() {}

  public static HikariDataSource open(String name, int size) {
    HikariDataSource pool = new HikariDataSource();
    pool.setPoolName(name);
    pool.setJdbcUrl("jdbc:h2:mem:" + name);
    pool.setMaximumPoolSize(size);
    return pool;
  }
}
