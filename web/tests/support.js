// A local server, headless Chromium on either API, and a page of the viewer.

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { PNG } from 'pngjs';

// With no GPU, Chromium has WebGPU only if it is asked to.
export const FLAGS = {
  WebGPU: [
    '--enable-unsafe-webgpu', '--enable-features=Vulkan', '--use-vulkan=swiftshader', '--use-webgpu-adapter=swiftshader',
    '--use-angle=swiftshader',
  ],
  WebGL2: [],
};

export function launch(args) {
  const find = 'command -v chromium || command -v chromium-browser';
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? execFileSync('sh', ['-c', find]).toString().trim(), args });
}

// Serves each folder under its name, with no special headers, and lists what it was asked for.
export async function serve(folders) {
  const [types, requests] = [{ '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css' }, []];
  const server = http.createServer(({ url }, response) => {
    requests.push(url);
    const [name, ...rest] = path.posix.normalize(decodeURIComponent(url.split('?')[0])).split('/').slice(1);
    const file = folders[name] && path.join(folders[name], ...rest);
    if (!file || !fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return response.writeHead(404).end();
    const type = types[path.extname(file)] ?? 'application/octet-stream';
    fs.createReadStream(file).pipe(response.writeHead(200, { 'content-type': type, 'content-length': fs.statSync(file).size }));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve).unref());
  return { origin: `http://127.0.0.1:${server.address().port}`, requests };
}

export class Tab {
  static async open(browser, url, { prepare, ...options } = {}) {
    const tab = new Tab();
    tab.page = await browser.newPage({ viewport: { width: 400, height: 240 }, ...options });
    tab.page.setDefaultTimeout(240_000);
    // Each frame's figures if the address has `json`, and the scripts' uncaught errors.
    Object.assign(tab, { frames: [], errors: [] });
    tab.page.on('console', (line) => line.text().startsWith('{') && tab.frames.push(JSON.parse(line.text())));
    tab.page.on('pageerror', (error) => tab.errors.push(error));
    if (prepare) await tab.page.addInitScript(prepare);
    await tab.page.goto(url);
    return tab;
  }

  async reaches(...states) {
    const isThere = (states) => [...states, 'error'].includes(document.body.dataset.state) && document.body.dataset.state;
    const state = await (await this.page.waitForFunction(isThere, states, { polling: 30 })).jsonValue();
    if (!states.includes(state)) throw new Error(await this.page.textContent('#text'));
  }

  async picture() {
    await this.reaches('exact');
    if (this.errors.length) throw this.errors[0];
    return PNG.sync.read(await this.page.screenshot());
  }

  async message() {
    await this.reaches('error');
    return this.page.textContent('#text');
  }

  // An option's value in the address.
  async option(name) {
    return new URLSearchParams(await this.page.evaluate(() => location.hash.slice(1))).get(name);
  }

  // Does something, and waits until the address has changed and the picture is exact again.
  async changes(act) {
    await this.reaches('exact');
    const before = await this.page.evaluate(() => location.href);
    await act(this.page);
    await this.page.waitForFunction((before) => location.href !== before, before, { polling: 30 });
    await this.reaches('exact');
  }

  async until(isTrue) {
    for (let turn = 0; !isTrue(); turn++) {
      if (turn > 4800) throw new Error(`it never came true that ${isTrue}`);
      await this.page.waitForTimeout(50);
    }
  }
}

// The share of the pixels in which some channel differs by more than `tolerance`.
export function shareDiffering(a, b, tolerance) {
  if (a.width !== b.width || a.height !== b.height) return 1;
  let count = 0;
  for (let at = 0; at < a.data.length; at += 4) {
    count += [at, at + 1, at + 2].some((channel) => Math.abs(a.data[channel] - b.data[channel]) > tolerance);
  }
  return count / (a.width * a.height);
}

// The mean colour of each block of 4 × 4 pixels.
export function blocksOf({ width, height, data }) {
  const means = new Float32Array(data.length / 16);
  data.forEach((value, at) => {
    const [x, y] = [(at >> 2) % width, Math.floor((at >> 2) / width)];
    means[4 * ((y >> 2) * (width / 4) + (x >> 2)) + (at & 3)] += value / 16;
  });
  return { width: width / 4, height: height / 4, data: means };
}
