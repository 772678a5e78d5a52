/** An action as the controller lists it, without its code. */
export interface ListedAction {
  readonly name: string;
  readonly memoryMb: number;
  readonly updatedMs: number;
  readonly annotations: Readonly<Record<string, unknown>>;
}
