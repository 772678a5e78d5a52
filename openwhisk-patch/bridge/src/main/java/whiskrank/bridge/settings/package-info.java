/** The checked configuration of the plugin. */
package whiskrank.bridge.settings;
