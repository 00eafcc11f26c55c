// The files that the program sees in place of a disk. src/platform/browser.rs calls these methods.

// As in src/web/page.rs.
const CACHE_FOLDER = ':cache/';
export const isCacheEntry = (path) => path.startsWith(CACHE_FOLDER);

// The path on its server, which is what the program knows a file by.
export function pathOf(url) {
  const decoded = (part) => {
    try { return decodeURIComponent(part); } catch { return part; }
  };
  return normalize(url.pathname.split('/').map(decoded).join('/'));
}

function normalize(path) {
  const parts = [];
  for (const part of path.split('/')) {
    if (part === '..') parts.pop();
    else if (part !== '' && part !== '.') parts.push(part);
  }
  return parts.join('/');
}

export class Files {
  // Both maps are by path. Only a worker may read a chosen `File`, or fetch from `origin`, since only it can wait.
  constructor({ bytes = new Map(), chosen = new Map(), origin = null } = {}) {
    Object.assign(this, { bytes, chosen, origin, tried: new Set(), used: new Set(), onFetch: () => {} });
  }

  identify(spelling) {
    const path = normalize(spelling);
    return this.chosen.has(path) || this.load(path) ? path : undefined;
  }

  // A server's folders cannot be listed.
  list(spelling) {
    const folder = normalize(spelling), start = folder && `${folder}/`;
    const inside = [...this.chosen.keys()].filter((path) => path.startsWith(start));
    return [...new Set(inside.map((path) => path.slice(start.length).split('/')[0]))];
  }

  size(spelling) {
    this.used.add(normalize(spelling));
    return this.load(normalize(spelling))?.length;
  }

  read(spelling, offset, into) {
    const part = (this.bytes.get(spelling) ?? this.load(normalize(spelling))).subarray(offset, offset + into.length);
    into.set(part);
    return part.length;
  }

  write(spelling, bytes) {
    this.bytes.set(normalize(spelling), bytes.slice());
  }

  load(path) {
    if (!this.bytes.has(path) && !this.tried.has(path) && !isCacheEntry(path) && globalThis.FileReaderSync) {
      this.tried.add(path);
      const buffer = this.chosen.has(path) ? this.readChosen(path) : this.origin && this.fetch(path);
      if (buffer) this.bytes.set(path, new Uint8Array(buffer));
    }
    return this.bytes.get(path);
  }

  readChosen(path) {
    try {
      return new FileReaderSync().readAsArrayBuffer(this.chosen.get(path));
    } catch {
      throw new Error(`${path} has changed since it was chosen, or is too large to read; choose it again`);
    }
  }

  // Whatever a level names, only a path is left of it here, so no other origin can be reached.
  fetch(path) {
    this.onFetch(path);
    const request = new XMLHttpRequest();
    request.open('GET', `${this.origin}/${path.split('/').map(encodeURIComponent).join('/')}`, false);
    request.responseType = 'arraybuffer';
    // A reload must see a changed file. Another origin would first have to be asked about this header.
    if (this.origin === location.origin) request.setRequestHeader('Cache-Control', 'no-cache');
    // Many servers let no other origin read their 404, which then looks like a failure.
    try { request.send(); } catch { return null; }
    if (request.status >= 500 || request.status === 429) {
      throw new Error(`${path} could not be fetched: its server answered ${request.status}`);
    }
    // Some answer with their front page for whatever they lack.
    const isPage = request.getResponseHeader('content-type')?.startsWith('text/html');
    return request.status === 200 && !isPage ? request.response : null;
  }
}
