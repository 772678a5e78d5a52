package whiskrank.bridge.redis;

import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** A setting in Redis. Its last valid value stays in force if the key is lost or spoiled. */
final class OperatorKey<Value> {
  final String name;

  private final Function<String, Optional<Value>> parse;
  private final Consumer<Value> onChange;
  private final Runnable onMalformed;

  /** The key's last value, and its last valid one. Each is null until there is one. */
  private String lastText;

  private String goodText;

  OperatorKey(
      String name,
      Function<String, Optional<Value>> parse,
      Consumer<Value> onChange,
      Runnable onMalformed) {
    this.name = name;
    this.parse = parse;
    this.onChange = onChange;
    this.onMalformed = onMalformed;
  }

  /** Takes what was read, or null if the key is gone. Returns what is then to be written back. */
  Optional<String> follow(String text) {
    if (text == null) {
      return Optional.ofNullable(goodText);
    }
    if (!text.equals(lastText)) {
      lastText = text;
      Optional<Value> next = parse.apply(text);
      if (next.isEmpty()) {
        onMalformed.run();
      } else if (!text.equals(goodText)) {
        goodText = text;
        onChange.accept(next.get());
      }
    }
    return Optional.empty();
  }
}
