/**
 * A call's way from its arrival to a decision, with the deadlines, holds and fallbacks on that way.
 * It does no I/O.
 */
package whiskrank.bridge.placement;
