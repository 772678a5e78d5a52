package whiskrank.bridge.settings;

import static whiskrank.bridge.settings.RedisAddress.decode;
import static whiskrank.bridge.settings.RedisAddress.match;
import static whiskrank.bridge.settings.RedisAddress.number;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses a URL that names sentinels. adapters/redis/sentinel-url.ts has the same grammar. */
final class SentinelUrl {
  static final String FORM =
      "redis[s]+sentinel://[[user]:password@]host[:port][,host[:port]...]/primary[/database]"
          + "[?[sentinel_username=USER&]sentinel_password=PASSWORD]";

  private static final Pattern SCHEME = Pattern.compile("redis(?<tls>s)?\\+sentinel:");
  private static final Pattern URL =
      Pattern.compile(
          SCHEME.pattern()
              + "//(?:(?<user>[^:@/?]*):(?<password>[^/?]+)@)?(?<hosts>[^@/?]+)/(?<name>[\\w.-]+)"
              + RedisAddress.DATABASE
              + "(?:\\?(?<query>.+))?");
  private static final Pattern HOST = Pattern.compile(RedisAddress.HOST);
  private static final Pattern OPTION =
      Pattern.compile("sentinel_(?<name>username|password)=(?<value>.+)");
  private static final int DEFAULT_PORT = 26_379;

  private SentinelUrl() {}

  static boolean isMeant(String text) {
    return SCHEME.matcher(text).lookingAt();
  }

  /** Throws an IllegalArgumentException if the text is malformed. */
  static RedisAddress parse(String text) {
    Matcher url = match(URL, text);
    boolean tls = url.group("tls") != null;
    Map<String, String> login = url.group("query") == null ? Map.of() : login(url.group("query"));
    List<RedisAddress> sentinels = new ArrayList<>();
    for (String part : url.group("hosts").split(",", -1)) {
      Matcher sentinel = match(HOST, part);
      int port = number(sentinel.group("port"), DEFAULT_PORT);
      sentinels.add(
          new RedisAddress(
              tls, sentinel.group("host"), port, 0, login.get("username"), login.get("password")));
    }
    return new RedisAddress(
        tls,
        null,
        0,
        number(url.group("database"), 0),
        decode(url.group("user")),
        decode(url.group("password")),
        sentinels,
        url.group("name"));
  }

  private static Map<String, String> login(String query) {
    String[] parts = query.split("&", -1);
    Map<String, String> login = new HashMap<>();
    for (String part : parts) {
      Matcher option = match(OPTION, part);
      login.put(option.group("name"), decode(option.group("value")));
    }
    if (!login.containsKey("password") || login.size() < parts.length) {
      throw new IllegalArgumentException("no password, or a repeated option");
    }
    return login;
  }
}
