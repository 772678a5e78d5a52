/** What controllers report of themselves, and whether two of them conflict on one Redis prefix. */
package whiskrank.bridge.peers;
