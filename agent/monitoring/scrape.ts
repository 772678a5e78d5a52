import { Counter, Gauge, Registry } from 'prom-client';

/** One value, none, or a label's name and a value for each of its values. */
export type Reading = number | undefined | [label: string, values: Record<string, number>];

/** The metrics of one scrape, read from where they are already counted. */
export class Scrape {
  readonly registry = new Registry();

  counter(name: string, help: string, reading: Reading): void {
    this.add(Counter, name, help, reading);
  }

  gauge(name: string, help: string, reading: Reading): void {
    this.add(Gauge, name, help, reading);
  }

  info(name: string, help: string, labels: Record<string, string>): void {
    const labelNames = Object.keys(labels);
    new Gauge({ name, help, labelNames, registers: [this.registry] }).set(labels, 1);
  }

  private add(
    Kind: typeof Counter | typeof Gauge,
    name: string,
    help: string,
    reading: Reading,
  ): void {
    if (reading === undefined) return;
    const options = { name, help, registers: [this.registry] };
    if (typeof reading === 'number') return new Kind(options).inc(reading);
    const [label, values] = reading;
    const metric = new Kind({ ...options, labelNames: [label] });
    for (const [key, value] of Object.entries(values)) metric.inc({ [label]: key }, value);
  }
}
