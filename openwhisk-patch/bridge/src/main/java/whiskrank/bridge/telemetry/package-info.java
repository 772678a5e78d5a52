/** What the bridge counts, and how that reaches the log and the metrics of the controller. */
package whiskrank.bridge.telemetry;
