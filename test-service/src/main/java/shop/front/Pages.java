package shop.front;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import shop.services.Pools;
import tools.jackson.databind.json.JsonMapper;

/** A page of products: a query and some JSON. */
public final class Pages {
  private static final JsonMapper JSON = new JsonMapper();
  private static final HikariDataSource POOL = Pools.open("pages", 4);

  private Pages() {}

  public static int show() throws SQLException {
    List<Map<String, Object>> products = new ArrayList<>();
    try (Connection connection = POOL.getConnection();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery("SELECT X, X * 7 FROM SYSTEM_RANGE(1, 100)")) {
      while (rows.next()) {
        products.add(Map.of("name", "product " + rows.getInt(1), "price", rows.getInt(2)));
      }
    }
    return JSON.readTree(JSON.writeValueAsString(products)).size();
  }
}
