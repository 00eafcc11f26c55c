// The page's address: `?level=URL` names the level, and the part after `#` has the window's options by their own names.

// These mean nothing on a page.
const IGNORED = ['size', 'shaders', 'cache', 'cache-size', 'vsync', 'second-core'];
// `eye` and `target` take their place.
const STARTS = ['view', 'frame'];
// These are about one level, and the viewer does not report them.
const OF_ONE_LEVEL = ['scene', 'cull-from', 'eye-height', ...STARTS];

// An option that takes no value, such as `no-hud`, has the empty one.
const options = new Map(new URLSearchParams(location.hash.slice(1).replaceAll('+', '%2B')));
let query = location.search;

export function commandLine(level) {
  const word = ([name, value]) => (value ? `--${name}=${name === 'scene' ? level.pathBeside(value) : value}` : `--${name}`);
  return [...[...options].filter(([name]) => !IGNORED.includes(name)).map(word), '--', level.path];
}

// Takes the view, as a list of names and values. A default has no value.
export function follow(view) {
  STARTS.forEach((name) => options.delete(name));
  view.forEach(({ name, value }) => (value === null ? options.delete(name) : options.set(name, value)));
}

// For a level of the user's, the address can only say what it is called.
export function leaveFor(level, isViewKept) {
  query = `?file=${encodeURIComponent(level.name)}`;
  if (!isViewKept) [...OF_ONE_LEVEL, 'eye', 'target', 'up', 'hide', 'only', 'select', 'section'].forEach((name) => options.delete(name));
}

export function current() {
  const escaped = (text) => encodeURIComponent(text).replaceAll('%2C', ',');
  const pairs = [...options].map(([name, value]) => escaped(name) + (value && `=${escaped(value)}`));
  return `${location.origin}${location.pathname}${query}${pairs.length ? '#' : ''}${pairs.join('&')}`;
}

// Browsers refuse to change the address many times a second, as a slider would have them do. The timer has the last word.
let timer;
export function write(isUrgent) {
  const replace = () => {
    try { location.href === current() || history.replaceState(null, '', current()); } catch { timer = setTimeout(replace, 2000); }
  };
  clearTimeout(timer);
  timer = setTimeout(replace, 300);
  if (isUrgent) replace();
}
