package whiskrank.bridge.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A parsed Redis URL. Only its host and port are ever printed. */
public final class RedisAddress {
  static final String FORM = "redis[s]://[[user]:password@]host[:port][/database]";

  // java.net.URI refuses the underscores of Compose service names, and its errors quote the URL.
  private static final Pattern URL =
      Pattern.compile(
          "redis(?<tls>s)?://(?:(?<user>[^:@/]*):(?<password>[^/]*)@)?"
              + "(?<host>[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(?<port>\\d{1,5}))?"
              + "(?:/(?<database>\\d{1,5})?)?");
  private static final int DEFAULT_PORT = 6379;
  private static final int MAX_PORT = 65_535;

  public final boolean tls;
  public final String host;
  public final int port;
  public final int database;

  /** Null if the URL has none. */
  public final String user;

  /** Null if the URL has none. */
  public final String password;

  private RedisAddress(Matcher url) {
    tls = url.group("tls") != null;
    host = url.group("host");
    port = url.group("port") == null ? DEFAULT_PORT : Integer.parseInt(url.group("port"));
    database = url.group("database") == null ? 0 : Integer.parseInt(url.group("database"));
    user = decode(url.group("user"));
    password = decode(url.group("password"));
  }

  static Optional<RedisAddress> parse(String text) {
    Matcher url = URL.matcher(text);
    if (!url.matches()) {
      return Optional.empty();
    }
    try {
      return Optional.of(new RedisAddress(url)).filter(it -> it.port >= 1 && it.port <= MAX_PORT);
    } catch (IllegalArgumentException badPercentEscape) {
      return Optional.empty();
    }
  }

  /** Redis quotes the arguments of a command that it does not know, those of AUTH included. */
  public String redact(String message) {
    return password == null ? message : message.replace(password, "***");
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }

  private static String decode(String part) {
    // URLDecoder is made for forms, where a plus stands for a space.
    return part == null || part.isEmpty()
        ? null
        : URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
  }
}
