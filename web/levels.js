// Where a level comes from: the temple, an address, or files of the user's. And the workers that serve it.

import { Files, isCacheEntry, pathOf } from './files.js';

const SETTLING_MS = 300;

// The bytes at an address, with progress.
export async function fetchBytes(url, showShare) {
  const name = pathOf(url).split('/').pop() || url.href;
  const unreachable = () => {
    const refusal = url.origin === location.origin ? '' : ', or does not let other sites read it (CORS)';
    throw new Error(`${name} could not be fetched: ${url.host} cannot be reached${refusal}`);
  };
  const response = await fetch(url, { cache: 'no-cache' }).catch(unreachable);
  if (!response.ok) {
    const cause = response.status === 404 ? 'was not found' : 'could not be fetched';
    throw new Error(`${name} ${cause}: ${url.host} answered ${response.status}`);
  }
  const [chunks, reader, expected] = [[], response.body.getReader(), Number(response.headers.get('content-length'))];
  let size = 0;
  for (let next; !(next = await reader.read().catch(unreachable)).done; ) {
    chunks.push(next.value);
    size += next.value.length;
    showShare(expected ? Math.min(size / expected, 1) : 0);
  }
  const bytes = new Uint8Array(size);
  chunks.reduce((offset, chunk) => (bytes.set(chunk, offset), offset + chunk.length), 0);
  return bytes;
}

export class Level {
  // The temple has neither `url` nor `chosen`.
  constructor({ path = 'temple.obj', url = null, chosen = new Map() } = {}) {
    Object.assign(this, { path, url, chosen, name: path.split('/').pop(), isTemple: !url && !chosen.size });
    // Those that the page has: all that was read in opening it, and a scene file that has been saved since.
    this.files = new Files({ chosen });
    this.saved = new Map();
    this.idleWorkers = [];
    this.fetching = null;
  }

  static at(address) {
    const url = URL.canParse(address, location) ? new URL(address, location) : null;
    if (!['http:', 'https:'].includes(url?.protocol)) throw new Error(`${address} is not an http or https address`);
    return new Level({ path: pathOf(url) || 'level', url });
  }

  // The path of a file that the address names beside the level.
  pathBeside(name) {
    const base = this.url ?? new URL(encodeURI(this.path), 'https://chosen.invalid'), url = new URL(name, base);
    if (url.origin !== base.origin) throw new Error(`${name} is not on the level's own server`);
    return pathOf(url);
  }

  // Its own file is fetched here and not by the worker, to show progress and to start before the program is there.
  fetch(showProgress) {
    this.fetching ??= this.url && fetchBytes(this.url, (share) => showProgress(`Fetching ${this.name}`, share));
    return this.fetching;
  }

  // Runs an errand in a worker, and gives the files that it has made. `signal` cancels it.
  async run(module, errand, isOpening, showProgress, signal) {
    const { chosen, isTemple } = this, message = { errand, isOpening, isTemple }, transferred = [];
    // A slider starts and cancels an errand in every frame, and a new worker is costly.
    if (!isOpening) await new Promise((resolve) => setTimeout(resolve, SETTLING_MS));
    signal.throwIfAborted();
    let worker = isOpening ? null : this.idleWorkers.pop();
    if (isOpening) {
      const own = await Promise.resolve(this.fetch(showProgress)).finally(() => (this.fetching = null));
      const bytes = new Map([...(own ? [[this.path, own]] : []), ...this.saved]);
      Object.assign(message, { module, files: { bytes, chosen, origin: this.url?.origin } });
      if (own) transferred.push(own.buffer);
      signal.throwIfAborted();
    } else if (!worker) {
      // It must open the very same level, so it fetches nothing.
      const bytes = new Map([...this.files.bytes].filter(([path]) => !isCacheEntry(path)));
      Object.assign(message, { module, files: { bytes, chosen } });
    }
    worker ??= new Worker(new URL('worker.js', import.meta.url), { type: 'module' });
    const made = await new Promise((resolve, reject) => {
      const stop = (cause) => (worker.terminate(), reject(new Error(cause)));
      signal.onabort = () => stop('it was cancelled');
      worker.onerror = () => stop('a worker could not be started');
      worker.onmessage = ({ data: { progress, failure, made } }) => {
        if (progress) showProgress(progress.step, progress.share);
        else if (failure) stop(failure);
        else resolve(made);
      };
      worker.postMessage(message, transferred);
    });
    signal.onabort = null;
    if (isOpening) this.close();
    this.idleWorkers.push(worker);
    return made;
  }

  // Lets `work` find what a worker has made. Cache entries are larger than the level, and are read only once. Those of
  // an opening that have not been read yet stay, since the floors are read when they are first needed.
  lend(made, isOpening, work) {
    if (isOpening) this.files = new Files({ chosen: this.chosen });
    const { bytes, used } = this.files, added = [...made.keys()].filter((path) => !bytes.has(path));
    added.forEach((path) => bytes.set(path, made.get(path)));
    work();
    added.filter((path) => isCacheEntry(path) && (!isOpening || used.has(path))).forEach((path) => bytes.delete(path));
  }

  close() {
    this.idleWorkers.splice(0).forEach((worker) => worker.terminate());
  }
}

// The levels among some files of the user's, by path. A file's content tells its format, so one alone is always tried.
export function levelsAmong(chosen) {
  const paths = [...chosen.keys()].filter((path) => chosen.size === 1 || /\.(obj|gltf|glb)$/i.test(path));
  return paths.sort().map((path) => new Level({ path, chosen }));
}

// Every file of a drop by its path, those in folders too.
export async function filesOfDrop({ items }) {
  const files = new Map();
  const add = async (entry) => {
    if (entry.isFile) return files.set(entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends)));
    const reader = entry.createReader();
    for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
      await Promise.all(some.map(add));
    }
  };
  await Promise.all([...items].filter((item) => item.kind === 'file').map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry ? add(entry) : files.set(item.getAsFile().name, item.getAsFile());
  }));
  return files;
}
