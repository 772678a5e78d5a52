import { Agenda } from '../../lib/agenda';

test('an item comes once, in the tick of its latest time', () => {
  const agenda = new Agenda(1000, 10);
  agenda.set('moved', 1200);
  agenda.set('deleted', 1300);
  agenda.set('late', 900_000);
  agenda.set('moved', 2900);
  agenda.delete('deleted');
  expect([1000, 2000, 3000, 10 ** 12].map((nowMs) => agenda.takeDue(nowMs))).toEqual([
    [],
    ['moved'],
    [],
    ['late'],
  ]);
});

test('an item whose time has passed comes with the next tick', () => {
  const agenda = new Agenda(1000, 10);
  agenda.takeDue(5000);
  agenda.set('overdue', 100);
  expect([agenda.takeDue(5500), agenda.takeDue(6000)]).toEqual([[], ['overdue']]);
});

test('a full agenda takes no new item, but moves those that it has', () => {
  const agenda = new Agenda(1000, 1);
  expect([agenda.set('a', 0), agenda.set('b', 0), agenda.set('a', 10)]).toEqual([
    true,
    false,
    true,
  ]);
});
