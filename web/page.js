// The page round the viewer: starting it, progress and messages, the user's files, and the `host` that it calls.

import * as address from './address.js';
import { Level, fetchBytes, filesOfDrop, levelsAmong } from './levels.js';

const $ = (selector) => document.querySelector(selector);
const query = new URLSearchParams(location.search);

// The program's exports and its compiled module, once they are there.
let program, module;
// The level that is up, and by their paths those that the viewer has been asked to open.
let level;
const offers = new Map();
// Each opening waits for the one before.
let opening = Promise.resolve();
let isRunning = false, hasCrashed = false;
// What the viewer last said, as `PageStatus` in src/app/page.rs has it.
let status = {}, picture = 'loading';
const errands = new Map();
let errandCount = 0;
const TEMPLE = { 'Show the temple': () => location.assign(location.pathname) };

function showProgress(step, share) {
  $('#step').textContent = step;
  $('#done').style.width = `${100 * share}%`;
}

function showState() {
  document.body.dataset.state = $('#message').hidden ? picture : 'error';
  $('nav').hidden = isRunning && status.has_hud === false;
  const panel = (status.panel_width ?? 0) / devicePixelRatio;
  $('nav').style.setProperty('--panel', `${panel}px`);
  $('nav').classList.toggle('low', innerWidth - panel < 680);
}

// `answers` has what each button does, by its label.
function showMessage(text, answers) {
  const button = ([textContent, act]) => {
    return Object.assign(document.createElement('button'), { textContent, onclick: () => (hideMessage(), act()) });
  };
  $('#text').textContent = text;
  $('#answers').replaceChildren(...Object.entries(answers).map(button));
  $('#message').hidden = false;
  showState();
}

function hideMessage() {
  $('#message').hidden = true;
  showState();
  $('canvas').focus();
}

function showError(text) {
  const reload = { 'Reload': () => location.reload() };
  showMessage(text, hasCrashed ? reload : isRunning ? { 'Close': () => {} } : { ...reload, ...TEMPLE });
}

function crash(text) {
  if (hasCrashed) return;
  hasCrashed = true;
  showError(text);
}

// Lets the browser paint before this thread gets busy.
const afterPaint = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

globalThis.host = {
  get files() {
    return level.files;
  },

  startErrand(errand, opens, progress, done) {
    const [number, cancel, isOpening] = [++errandCount, new AbortController(), opens !== undefined];
    const served = offers.get(opens) ?? level;
    offers.delete(opens);
    const finish = async (made, failure) => {
      if (isOpening && !failure) {
        showProgress('Building trees', 1);
        await afterPaint();
        enter(served);
      }
      if (cancel.signal.aborted || hasCrashed) return;
      if (failure) done(failure);
      else served.lend(made, isOpening, done);
      if (isOpening) failure ? showError(failure) : showProgress('Drawing', 1);
    };
    errands.set(number, cancel);
    served.run(module, errand.slice(), isOpening, isOpening ? showProgress : progress, cancel.signal)
      .then(finish, (error) => finish(null, error.message));
    return number;
  },

  cancelErrand(number) {
    errands.get(number).abort();
    errands.delete(number);
  },

  showStatus(json) {
    if (json === status.json) return;
    const wasAsking = status.is_asking;
    status = { ...JSON.parse(json), json };
    picture = status.picture;
    // The user has chosen to stay.
    if (wasAsking && !status.is_asking && picture !== 'loading') offers.clear();
    if (status.options && picture !== 'loading') {
      address.follow(status.options);
      address.write(picture === 'exact');
    }
    if (status.failure) stopDrawing(status.failure);
    showState();
  },

  reportEnd(text) {
    [isRunning, status] = [false, {}];
    showError(text);
  },

  reportCrash: crash,

  download(path, bytes) {
    if (level.files.bytes.has(path)) level.saved.set(path, bytes.slice());
    const href = URL.createObjectURL(new Blob([bytes]));
    Object.assign(document.createElement('a'), { href, download: path.split('/').pop() }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  },

  choose: () => $('#files').click(),
  // A page that is not served securely has no clipboard.
  copy: (text) => Boolean(navigator.clipboard?.writeText(text).catch(() => {})),
  address: address.current,
};

function enter(next) {
  if (next === level) return;
  if (next.chosen.size && level) address.leaveFor(next, false);
  level?.close();
  level = next;
  document.title = `abtview - ${next.name}`;
}

function stopDrawing(cause) {
  const saving = status.has_unsaved_edits ? '. Click the picture and press Ctrl+S first, to save your changes' : '';
  crash(cause + saving);
}

function open(next) {
  // The viewer may still be downloading, and its progress shows meanwhile.
  if (!hasCrashed) hideMessage();
  opening = opening.then(() => ready).then(() => hasCrashed || start(next)).catch((error) => hasCrashed || showError(error.message));
}

async function start(next) {
  hideMessage();
  offers.set(next.path, next);
  if (isRunning) return program.open(next.path);
  if (next.chosen.size) address.leaveFor(next, next.name === query.get('file'));
  // A canvas cannot serve a second device.
  const canvas = $('canvas').cloneNode();
  $('canvas').replaceWith(canvas);
  canvas.addEventListener('webglcontextlost', () => stopDrawing('the graphics device was lost; reload the page'));
  const words = address.commandLine(next);
  [isRunning, picture] = [true, 'loading'];
  showState();
  await program.start(canvas, words);
  canvas.focus();
}

function openAmong(files) {
  const levels = levelsAmong(files), choices = Object.fromEntries(levels.map((level) => [level.path, () => open(level)]));
  if (levels.length === 1) open(levels[0]);
  else if (!levels.length) showError('none of those files is an OBJ, glTF or GLB level');
  else showMessage('Which level?', { ...choices, ...(isRunning ? { 'None': () => {} } : TEMPLE) });
}

for (const input of document.querySelectorAll('input')) {
  input.onchange = () => {
    if (input.files.length) openAmong(new Map([...input.files].map((file) => [file.webkitRelativePath || file.name, file])));
    input.value = '';
  };
}
addEventListener('dragover', (event) => event.preventDefault());
addEventListener('drop', (event) => {
  event.preventDefault();
  filesOfDrop(event.dataTransfer).then(openAmong, (error) => showError(`the files could not be read: ${error.message}`));
});

// The buttons stand in for keys, which a touch screen lacks.
$('nav').onclick = ({ target: { dataset: { choose, key } } }) => {
  $('canvas').focus();
  if (choose) $(`#${choose}`).click();
  if (key) ['keydown', 'keyup'].forEach((type) => $('canvas').dispatchEvent(new KeyboardEvent(type, { code: key, key })));
};
// The viewer would take every key, and these are the browser's: its address bar, reloading, zoom and tabs.
addEventListener('keydown', (event) => {
  if (event.key === 'F11' || ((event.ctrlKey || event.metaKey) && /^[lr0-9=+-]$/.test(event.key))) event.stopPropagation();
}, true);
// The browser keeps the Esc that frees the mouse to itself. Losing the focus tells the viewer the same.
document.addEventListener('pointerlockchange', () => {
  if (!document.pointerLockElement) ['blur', 'focus'].forEach((act) => $('canvas')[act]());
});
// An iPhone cannot lock the pointer, and winit does not check.
Element.prototype.requestPointerLock ??= () => {};
Document.prototype.exitPointerLock ??= () => {};
// Whatever is thrown through the program leaves it unable to go on.
addEventListener('error', ({ error }) => error && stopDrawing(`abtview has a fault: ${error.message}`));
addEventListener('resize', showState);
addEventListener('hashchange', () => location.reload());
addEventListener('beforeunload', (event) => status.has_unsaved_edits && event.preventDefault());

const ready = (async () => {
  const showShare = (share) => showProgress('Downloading the viewer', share);
  const bytes = fetchBytes(new URL('abtview_bg.wasm', import.meta.url), showShare);
  [program, module] = await Promise.all([import('./abtview.js'), bytes.then((bytes) => WebAssembly.compile(bytes))]);
  await program.default({ module_or_path: module });
  showProgress('Opening the graphics device', 0);
})();
ready.catch((error) => crash(`the viewer could not start in this browser: ${error.message}`));

try {
  if (query.has('file') && !query.has('level')) {
    const text = `This is a view of ${query.get('file')}, which is on no server. Choose it or drop it here to see it.`;
    showMessage(text, TEMPLE);
  } else {
    const first = query.has('level') ? Level.at(query.get('level')) : new Level();
    // A failure shows when the viewer asks for the file.
    first.fetch((step, share) => module && showProgress(step, share))?.catch(() => {});
    open(first);
  }
} catch (error) {
  showError(error.message);
}
