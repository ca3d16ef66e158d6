import java.nio.file.*;
import java.sql.*;
import java.util.*;

/**
 * Takes a URL, a password and a file of statements with NUL between them. Prints each result through Hive's driver:
 * a line of names and types, and then the rows. Statements that begin with '@' ask for metadata, or for a timeout.
 */
public class JdbcClient {
  public static void main(String[] arguments) throws Exception {
    try (Connection connection = DriverManager.getConnection(arguments[0], "asha", arguments[1])) {
      for (String text : Files.readString(Path.of(arguments[2])).split("\0")) {
        try (Statement statement = connection.createStatement()) {
          run(text, statement, connection.getMetaData());
        } catch (SQLException error) {
          System.out.println("error " + error.getSQLState() + " " + error.getMessage());
        }
        System.out.print('\0');
      }
    }
  }

  static void run(String text, Statement statement, DatabaseMetaData about) throws SQLException {
    String[] words = text.split(" ", 2);
    switch (words[0]) {
      case "@product" -> System.out.println(about.getDatabaseProductName() + " " + about.getDatabaseMajorVersion());
      case "@types" -> print(about.getTypeInfo());
      case "@catalogs" -> print(about.getCatalogs());
      case "@schemas" -> print(about.getSchemas());
      case "@kinds" -> print(about.getTableTypes());
      case "@tables" -> print(about.getTables(null, "default", words[1], new String[] {"TABLE"}));
      case "@columns" -> print(about.getColumns(null, null, words[1], "%"));
      case "@functions" -> print(about.getFunctions(null, null, words[1]));
      case "@key" -> print(about.getPrimaryKeys(null, "default", words[1]));
      case "@references" -> print(about.getCrossReference(null, "default", words[1], null, null, null));
      case "@timeout" -> {
        statement.setQueryTimeout(1);
        statement.execute(words[1]);
      }
      default -> {
        if (statement.execute(text)) print(statement.getResultSet());
        else System.out.println("changed " + statement.getUpdateCount());
      }
    }
  }

  static void print(ResultSet rows) throws SQLException {
    ResultSetMetaData about = rows.getMetaData();
    StringJoiner headings = new StringJoiner("\t");
    for (int i = 1; i <= about.getColumnCount(); ++i) headings.add(about.getColumnName(i) + ":" + about.getColumnTypeName(i));
    System.out.println(headings);
    while (rows.next()) {
      StringJoiner line = new StringJoiner("\t");
      for (int i = 1; i <= about.getColumnCount(); ++i) {
        Object value = rows.getObject(i);
        line.add(value instanceof byte[] bytes ? Arrays.toString(bytes) : value == null ? "NULL" : value.toString());
      }
      System.out.println(line);
    }
  }
}
