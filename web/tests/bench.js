// node web/tests/bench.js SITE LEVEL.glb X,Y,Z X,Y,Z [RUNS]
//
// The viewer beside three.js with its stock GLTFLoader, from one eye to one target, at 1280x720 and in the same
// Chromium. Each run has a new browser, so nothing is cached. It prints the medians.

import path from 'node:path';
import { FLAGS, Tab, launch, serve } from './support.js';

const [site, level, eye, target, runs = 3] = process.argv.slice(2);
const { origin } = await serve({ site, levels: path.dirname(level), tests: path.dirname(new URL(import.meta.url).pathname) });
const address = `?level=../levels/${path.basename(level)}#eye=${eye}&target=${target}`;
const options = { viewport: { width: 1280, height: 720 } };
const median = (numbers) => Math.round(numbers.toSorted((a, b) => a - b)[numbers.length >> 1]);

// The first picture is the first that the device has finished. The exact frame is drawn again for each change of view.
async function abtview(browser) {
  const prepare = () => addEventListener('DOMContentLoaded', () => {
    const note = () => document.body.dataset.state === 'loading' || (window.first ??= performance.now());
    new MutationObserver(note).observe(document.body, { attributes: true });
  });
  const tab = await Tab.open(browser, `${origin}/site/index.html${address}&quality=low&json&no-hud`, { ...options, prepare });
  await tab.reaches('exact');
  await tab.page.keyboard.down('ArrowLeft');
  await tab.until(() => tab.frames.filter((frame) => frame.lod > 0).length > 40);
  const draft = median(tab.frames.slice(-20).map((frame) => frame.frame_ms));
  await tab.page.keyboard.up('ArrowLeft');
  // By now no worker is simplifying, and taking one of the cores. Every second O goes back to the ABT.
  await tab.changes((page) => page.keyboard.press('Home'));
  const exact = [];
  for (let turn = 0; turn < 6; turn++) {
    await tab.changes((page) => page.keyboard.press('KeyO'));
    if (turn % 2) exact.push(tab.frames.at(-1).frame_ms);
  }
  return { first: await tab.page.evaluate(() => first), exact: median(exact), draft };
}

async function three(browser) {
  const tab = await Tab.open(browser, `${origin}/tests/three.html${address}`, options);
  const { first, frames } = await (await tab.page.waitForFunction(() => window.times, null, { polling: 200 })).jsonValue();
  return { first, exact: median(frames) };
}

const cases = [['three.js', 'WebGL2', three], ['abtview', 'WebGL2', abtview], ['abtview', 'WebGPU', abtview]];
const results = cases.map(() => []);
for (let run = 0; run < runs; run++) {
  for (const [index, [, api, measure]] of cases.entries()) {
    const browser = await launch(FLAGS[api]);
    results[index].push(await measure(browser).finally(() => browser.close()));
  }
}
const medians = (all) => Object.fromEntries(Object.keys(all[0]).map((key) => [`${key} ms`, median(all.map((one) => one[key]))]));
console.table(Object.fromEntries(cases.map(([name, api], index) => [`${name}, ${api}`, medians(results[index])])));
