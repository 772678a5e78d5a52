export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f4f5f7; --card: #fff; --line: #e2e5ea; --text: #1b2230; --faint: #5d6779;
  --accent: #2460d0; --tail: #c2610c; --good: #13703c; --warn: #8a5600; --bad: #b9232b;
  --violet: #8049c9; --teal: #1798a6;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1218; --card: #181d26; --line: #2a313e; --text: #e3e7ee; --faint: #98a2b3;
    --accent: #74a7ff; --tail: #f2a35e; --good: #62d392; --warn: #ebbd5a; --bad: #ff8a8a;
    --violet: #bd97f5; --teal: #55cfdb;
  }
}
* { box-sizing: border-box; }
body {
  margin: 0; background: var(--page); color: var(--text);
  font: 14px/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums;
}
main { max-width: 1320px; margin: auto; padding: 20px; display: grid; gap: 14px; }
main > *, #charts > *, .columns > * { min-width: 0; }
header { display: flex; flex-wrap: wrap; gap: 6px; align-items: center; }
h1 { font-size: 22px; margin: 0 auto 0 0; padding-right: 12px; }
h2, h3 {
  display: flex; flex-wrap: wrap; gap: 2px 12px; justify-content: space-between;
  align-items: baseline; font-size: 15px; margin: 0 0 10px; overflow-wrap: anywhere;
}
h3 { font-size: 14px; margin: 18px 0 6px; }
small, .note, .empty, dt, th { color: var(--faint); font-size: 12.5px; font-weight: 400; }
code, input { font: 12.5px ui-monospace, monospace; }
a { color: var(--accent); }
dl, dd { margin: 0; }
section, #figures > div {
  background: var(--card); border: 1px solid var(--line); border-radius: 10px; padding: 14px 16px;
}
section { overflow-x: auto; }
.empty { text-align: center; padding: 32px 0; }

.good { --tone: var(--good); } .warn { --tone: var(--warn); }
.bad { --tone: var(--bad); } .plain { --tone: var(--faint); }
.badge, .notice { color: var(--tone); background: color-mix(in srgb, var(--tone) 13%, transparent); }
.badge { display: inline-block; padding: 1px 8px; border-radius: 10px; font-size: 12.5px; }
.badge b { color: var(--text); font-weight: 600; }
header .badge { padding: 3px 10px; border-radius: 13px; overflow-wrap: anywhere; }
.notice { margin: 0; padding: 12px 16px; border: 1px solid; border-radius: 10px; }
#notices { display: grid; gap: 8px; }
#notices:empty, #actions:empty, #containers:empty, #deadlines:empty, #workflows:empty,
#experiment:empty { display: none; }
#lost {
  position: sticky; top: 0; z-index: 1; margin: 0; padding: 12px 20px;
  background: var(--bad); color: var(--card); font-weight: 600; text-align: center;
}
#lost:not([hidden]) + main { opacity: .5; filter: grayscale(1); }

#figures { display: grid; gap: 14px; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); }
#figures .note { overflow-wrap: anywhere; }
.value { font-size: 26px; font-weight: 600; }
#charts, .columns { display: grid; gap: 14px; }
#charts { grid-template-columns: repeat(6, 1fr); }
#charts > * { grid-column: span 2; display: grid; align-content: space-between; }
#charts > :nth-child(n + 4) { grid-column: span 3; }
.columns { grid-template-columns: 6fr 5fr; align-items: start; }

.chart { display: grid; grid-template: 140px auto / 46px 1fr; gap: 6px 8px; padding-top: 8px; }
.chart svg { width: 100%; height: 100%; overflow: visible; }
.chart path {
  fill: none; stroke: var(--ink); stroke-width: 2; stroke-linecap: round; stroke-linejoin: round;
  vector-effect: non-scaling-stroke;
}
.chart .grid { stroke: var(--line); stroke-width: 1; }
.chart .bars, .memory path { fill: var(--ink); stroke: none; }
.median, .busy, .is-busy { --ink: var(--accent); } .tail, .evicted { --ink: var(--tail); }
.first { --ink: var(--good); } .elsewhere { --ink: var(--violet); } .expired { --ink: var(--teal); }
.destroyed { --ink: var(--bad); } .unexplained { --ink: var(--faint); }
.is-idle { --ink: color-mix(in srgb, var(--accent) 40%, var(--card)); } .is-free { --ink: var(--line); }
.memory svg {
  width: 96px; height: 8px; margin-right: 8px; border-radius: 4px; background: var(--line);
}
.key { white-space: nowrap; }
.key { margin-right: 6px; }
.key::before {
  content: ''; display: inline-block; width: 12px; margin: 0 5px 3px 0;
  border-top: 3px solid var(--ink);
}
.x-axis, .y-axis { display: flex; justify-content: space-between; color: var(--faint); font-size: 11px; }
.x-axis { grid-column: 2; }
.y-axis { flex-direction: column; text-align: right; line-height: 0; white-space: nowrap; }

table { width: 100%; border-collapse: collapse; }
th, td { padding: 5px 8px; text-align: left; white-space: nowrap; }
tbody tr { border-top: 1px solid var(--line); }
.number { text-align: right; }
.name { white-space: normal; overflow-wrap: anywhere; min-width: 90px; }
.chips { width: 100%; white-space: normal; padding-left: 20px; }
.chips .badge { margin: 1px 4px 1px 0; overflow-wrap: anywhere; }
.marked, #recent tbody tr:hover { background: color-mix(in srgb, var(--accent) 11%, transparent); }
#recent tbody tr { cursor: pointer; }
#recent .badge { max-width: 130px; overflow: hidden; text-overflow: ellipsis; vertical-align: bottom; }
.paused { display: none; }
@media (hover: hover) and (min-width: 641px) { #recent:hover .paused { display: inline; } }
progress {
  appearance: none; width: 64px; height: 6px; margin: 0 8px 2px 0; border: 0; border-radius: 3px;
  overflow: hidden; background: var(--line); vertical-align: middle; --ink: var(--accent);
}
progress.full { --ink: var(--tail); }
progress::-webkit-progress-bar { background: var(--line); }
progress::-webkit-progress-value { background: var(--ink); }
progress::-moz-progress-bar { background: var(--ink); }

form { display: flex; gap: 8px; }
input, button { padding: 7px 12px; border: 1px solid var(--line); border-radius: 7px; }
input { flex: 1; min-width: 0; background: var(--page); color: inherit; }
button { font: inherit; background: var(--accent); color: var(--card); cursor: pointer; }
.sentence { margin: 0 0 12px; overflow-wrap: anywhere; }
.times { display: flex; flex-wrap: wrap; gap: 6px 18px; }

@media (max-width: 1040px) { .columns { grid-template-columns: 1fr; } }
@media (max-width: 760px) {
  main { padding: 12px; }
  h1 { width: 100%; }
  section, #figures > div { padding: 12px; }
  #charts > :nth-child(n) { grid-column: 1 / -1; }
  th, td { padding: 5px 4px; }
  td { font-size: 13px; }
  .wide-only, progress, th.chips, td.chips:empty { display: none; }
  #invokers tr { display: grid; grid-template-columns: 4fr 9fr 4fr 5fr 7fr; align-items: end; }
  #invokers th { white-space: normal; font-size: 11.5px; }
  #invokers .badge { padding: 1px 5px; font-size: 11.5px; }
  #invokers tr > :first-child { text-align: left; }
  #invokers tr > * { min-width: 0; padding: 5px 2px; }
  #invokers td.chips { grid-column: 1 / -1; padding-top: 0; }
  #invokers .gauge { text-align: right; }
  #invokers .memory { grid-area: 2 / 1 / auto / -1; padding-top: 0; }
  #actions tr { display: grid; grid-template-columns: repeat(4, 1fr); }
  #actions .name { grid-column: 1 / -1; }
  #actions tr > .number { text-align: left; }
  #containers tr { display: grid; grid-template-columns: 56px 1fr 80px; align-items: baseline; }
  #containers tr > .number { text-align: left; }
  th.why { display: none; }
  td.why { grid-column: 1 / -1; padding-top: 0; color: var(--faint); }
}
`;
