package whiskrank.bridge.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A parsed Redis URL. Its logins are never printed. */
public final class RedisAddress {
  static final String FORM = "redis[s]://[[user]:password@]host[:port][/database]";

  static final String HOST = "(?<host>[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(?<port>\\d{1,5}))?";
  static final String DATABASE = "(?:/(?<database>\\d{1,5})?)?";

  // java.net.URI refuses the underscores of Compose service names, and its errors quote the URL.
  private static final Pattern URL =
      Pattern.compile(
          "redis(?<tls>s)?://(?:(?<user>[^:@/]*):(?<password>[^/]*)@)?" + HOST + DATABASE);
  private static final int DEFAULT_PORT = 6379;
  private static final int MAX_PORT = 65_535;

  public final boolean tls;

  /** Null if the URL names sentinels. Their answer then gives the host and the port. */
  public final String host;

  public final int port;
  public final int database;

  /** Null if the URL has none. */
  public final String user;

  /** Null if the URL has none. */
  public final String password;

  /** Empty if the URL names the server itself. */
  public final List<RedisAddress> sentinels;

  /** The name by which the sentinels know the primary, or null. */
  public final String primaryName;

  RedisAddress(boolean tls, String host, int port, int database, String user, String password) {
    this(tls, host, port, database, user, password, List.of(), null);
    if (port < 1 || port > MAX_PORT) {
      throw new IllegalArgumentException("no such port");
    }
  }

  RedisAddress(
      boolean tls,
      String host,
      int port,
      int database,
      String user,
      String password,
      List<RedisAddress> sentinels,
      String primaryName) {
    this.tls = tls;
    this.host = host;
    this.port = port;
    this.database = database;
    this.user = user;
    this.password = password;
    this.sentinels = List.copyOf(sentinels);
    this.primaryName = primaryName;
  }

  static Optional<RedisAddress> parse(String text) {
    try {
      return Optional.of(SentinelUrl.isMeant(text) ? SentinelUrl.parse(text) : parseServer(text));
    } catch (IllegalArgumentException malformed) {
      return Optional.empty();
    }
  }

  /** The server that the sentinels have named, with this URL's login and database. */
  public RedisAddress at(String primaryHost, int primaryPort) {
    return new RedisAddress(tls, primaryHost, primaryPort, database, user, password);
  }

  public boolean isSameServer(RedisAddress other) {
    return other != null && host.equals(other.host) && port == other.port;
  }

  /** Redis quotes the arguments of a command that it does not know, those of AUTH included. */
  public String redact(String message) {
    return password == null ? message : message.replace(password, "***");
  }

  @Override
  public String toString() {
    if (sentinels.isEmpty()) {
      return host + ":" + port;
    }
    return sentinels.stream()
        .map(RedisAddress::toString)
        .collect(Collectors.joining(",", "", "/" + primaryName));
  }

  private static RedisAddress parseServer(String text) {
    Matcher url = match(URL, text);
    return new RedisAddress(
        url.group("tls") != null,
        url.group("host"),
        number(url.group("port"), DEFAULT_PORT),
        number(url.group("database"), 0),
        decode(url.group("user")),
        decode(url.group("password")));
  }

  static Matcher match(Pattern pattern, String text) {
    Matcher matcher = pattern.matcher(text);
    if (!matcher.matches()) {
      throw new IllegalArgumentException("malformed");
    }
    return matcher;
  }

  static int number(String digits, int ifAbsent) {
    return digits == null ? ifAbsent : Integer.parseInt(digits);
  }

  static String decode(String part) {
    // URLDecoder is made for forms, where a plus stands for a space.
    return part == null || part.isEmpty()
        ? null
        : URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
  }
}
