package whiskrank.bridge.settings;

/** Its message lists every bad setting with a remedy, and is safe to log. */
public final class InvalidSettingsException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  InvalidSettingsException(String message) {
    super(message);
  }
}
