// A worker: a second run of the program, which does slow work and hands over the files that come of it.

import init, { runErrand, writeTemple } from './abtview.js';
import { Files, isCacheEntry } from './files.js';

// The page would get thousands of messages a second otherwise.
const PROGRESS_INTERVAL_MS = 80;
let last = { step: null, time: 0 };

globalThis.host = {
  files: null,
  showProgress(step, share) {
    if (step === last.step && performance.now() - last.time < PROGRESS_INTERVAL_MS) return;
    last = { step, time: performance.now() };
    postMessage({ progress: { step, share } });
  },
  reportCrash: (failure) => postMessage({ failure }),
};

onmessage = async ({ data: { module, files, isTemple, isOpening, errand } }) => {
  try {
    if (module) {
      await init({ module_or_path: module });
      host.files = new Files(files);
      host.files.onFetch = (path) => host.showProgress(`Fetching ${path.split('/').pop()}`, 0);
      if (isTemple && isOpening) writeTemple();
    }
    const failure = runErrand(errand);
    // After an opening, the page needs the level's own files too.
    const made = new Map([...host.files.bytes].filter(([path]) => isOpening || isCacheEntry(path)));
    host.files = new Files();
    postMessage(failure ? { failure } : { made }, [...made.values()].map((bytes) => bytes.buffer));
  } catch (error) {
    postMessage({ failure: error instanceof RangeError ? 'there is not enough memory' : error.message });
  }
};
