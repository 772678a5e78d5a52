import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ActionGroups } from '../../../live/testbed-services/action-groups';
import { scratchFolder } from '../../support/cli';

const scratch = scratchFolder();

function hierarchyWith(paths: string[]): string {
  const root = mkdtempSync(join(scratch, 'cgroup-'));
  for (const path of paths) {
    mkdirSync(join(root, path.endsWith('/') ? path : dirname(path)), { recursive: true });
    if (!path.endsWith('/')) writeFileSync(join(root, path), 'unset\n');
  }
  return root;
}

const FOLDERS = 'whiskrank_my_lab/invoker1';
const SLICES = 'whiskrank_my_lab.slice/whiskrank_my_lab-invoker1.slice';

describe.each([
  ['cgroupfs', FOLDERS, `/${FOLDERS}`],
  ['systemd', SLICES, 'whiskrank_my_lab-invoker1.slice'],
])('with the %s driver', (driver, path, dockerParent) => {
  it('names the group as Docker wants it, and finds it in the hierarchy', () => {
    const groups = new ActionGroups(hierarchyWith([]), driver, 'my-lab');
    expect([groups.dockerParent(1), groups.path(1)]).toEqual([dockerParent, `/${path}`]);
  });

  it.each([
    [1, [], ['cpu.cfs_quota_us', 'cpu.cfs_period_us', '../cpu.shares'], '35000,100000,512', '-1'],
    [2, ['cgroup.controllers'], ['cpu.max', '../cpu.weight'], '35000 100000,50', 'max 100000'],
  ])('sets and lifts a quota on version %i', (version, markers, names, limited, lifted) => {
    const files = names.map((name) => join(version === 1 ? 'cpu' : '', path, name));
    const root = hierarchyWith([...markers, ...files]);
    const contents = () => files.map((file) => readFileSync(join(root, file), 'utf8'));
    const groups = new ActionGroups(root, driver, 'my-lab');
    groups.limit(1, 0.35);
    expect(contents().join()).toBe(limited);
    groups.limit(1, undefined);
    expect(contents()[0]).toBe(lifted);
  });

  it('fails when Docker put the group elsewhere', () => {
    const groups = new ActionGroups(hierarchyWith(['cgroup.controllers']), driver, 'my-lab');
    expect(() => groups.limit(1, 0.35)).toThrow('ENOENT');
  });
});

it("removes its groups from every hierarchy, and nobody else's", () => {
  const own = [`cpu/${FOLDERS}/`, `memory/${FOLDERS}/`];
  const others = ['cpu/docker/', 'cpu/whiskrank_my__lab/invoker1/', 'pids/'];
  const root = hierarchyWith([...own, ...others]);
  new ActionGroups(root, 'cgroupfs', 'my-lab').remove();
  expect([...own.map(dirname), ...others].filter((p) => existsSync(join(root, p)))).toEqual(others);
});
