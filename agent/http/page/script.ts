/** Runs in the browser. It is text in a module so that `tsc` alone puts it into dist/. */
export const SCRIPT = `
const REFRESH_MS = 1000;
const TIMEOUT_MS = 4000;
const lost = document.getElementById('lost');
const input = document.querySelector('input');
let heardAt = new Date();
let shownQuery = location.search;

// Replacing a part would move a link from under the pointer, or drop the focus or a selection.
function isInUse(part) {
  const selection = getSelection();
  if (!selection.isCollapsed && part.contains(selection.anchorNode)) return true;
  if (part.querySelector(':focus-visible')) return true;
  return part.id === 'recent' && matchMedia('(hover: hover)').matches && part.matches(':hover');
}

function show(page, query) {
  const isNewChoice = query !== shownQuery;
  shownQuery = query;
  for (const fresh of page.querySelectorAll('[data-live]')) {
    const part = document.getElementById(fresh.id);
    // An explanation stays on view after the agent has forgotten the call.
    const stays = isInUse(part) || fresh.querySelector('[data-unknown]');
    if (stays && !(isNewChoice && part.id === 'explanation')) continue;
    if (part.innerHTML !== fresh.innerHTML) part.replaceChildren(...fresh.childNodes);
  }
}

async function refresh() {
  const query = location.search;
  try {
    const response = await fetch(location.href, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    const page = new DOMParser().parseFromString(await response.text(), 'text/html');
    if (!response.ok || !page.querySelector('[data-live]')) throw new Error('not the agent');
    if (query === location.search) show(page, query);
    heardAt = new Date();
    lost.hidden = true;
  } catch {
    if (!lost.hidden) return;
    lost.textContent = 'Lost contact with the agent. This is how things stood at ' +
      heardAt.toISOString().slice(11, 19) + ' UTC. Still trying.';
    lost.hidden = false;
  }
}

async function choose(id) {
  input.value = id;
  history.replaceState(null, '', '?' + new URLSearchParams({ activation: id }));
  await refresh();
  document.getElementById('why').scrollIntoView({ block: 'nearest' });
}

document.querySelector('form').addEventListener('submit', (event) => {
  event.preventDefault();
  choose(input.value.trim());
});

document.getElementById('recent').addEventListener('click', (event) => {
  const row = event.target.closest('tbody tr');
  if (!row || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  for (const other of row.parentNode.children) other.classList.toggle('marked', other === row);
  choose(new URL(row.querySelector('a').href).searchParams.get('activation'));
});

(async () => {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    if (!document.hidden) await refresh();
  }
})();
`;
