import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE_FOLDER } from '../../benchmarks/support/servers/server-process';

const LABELS = 'job="whiskrank",instance="agent:9464"';

/** Throws with its output unless it succeeds. */
export function promtool(args: string[], input = '') {
  const env = { PATH: `${process.env.PATH}:${join(CACHE_FOLDER, 'prometheus/usr/bin')}` };
  const done = spawnSync('promtool', args, { env, input, encoding: 'utf8', timeout: 60_000 });
  if (done.error) throw new Error('no promtool; run scripts/install-test-servers.sh');
  if (done.status !== 0) throw new Error(done.stdout + done.stderr);
}

/**
 * Has Prometheus's own engine check each query, on an agent that goes on for so many minutes as it was
 * at this scrape: its gauges stay, and its counters grow each minute by what they had reached.
 */
export function checkQueries(folder, scrape, { minutes, rules = [], expected }) {
  const series = [...scrape.matchAll(/^(whiskrank_\w+)(?:\{(.*)\})? (\S+)$/gm)].map(
    ([, name, labels, value]) => ({
      series: `${name}{${labels ? `${labels},` : ''}${LABELS}}`,
      values: `${value}+${/_(total|bucket|count|sum)$/.test(name) ? value : 0}x${minutes}`,
    }),
  );
  const queries = Object.entries(expected).map(([expr, labels]) => ({
    expr,
    eval_time: `${minutes}m`,
    exp_samples: labels.map((text) => ({ labels: text, value: 1 })),
  }));
  const tests = [{ interval: '1m', input_series: series, promql_expr_test: queries }];
  writeFileSync(join(folder, 'test.yml'), JSON.stringify({ rule_files: rules, tests }));
  promtool(['test', 'rules', join(folder, 'test.yml')]);
}
