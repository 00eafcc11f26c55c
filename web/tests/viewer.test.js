// The viewer in headless Chromium. scripts/test-web runs this, with the built site in SITE and the desktop's program
// in ABTVIEW.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { after, afterEach, before, describe, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { PNG } from 'pngjs';
import { FLAGS, Tab, blocksOf, launch, serve, shareDiffering } from './support.js';
import { SCENE, yard } from './yard.js';

const levels = fs.mkdtempSync(path.join(os.tmpdir(), 'abtview-'));
process.on('exit', () => fs.rmSync(levels, { recursive: true }));
const at = (name) => path.join(levels, name);
const [server, other] = [await serve({ site: process.env.SITE, levels }), await serve({ levels })];
const viewer = `${server.origin}/site/index.html`;
const YARD = '?level=../levels/yard.glb', MARKUP = '<img src=x onerror=alert(1)>';

// The user's own saved temple must not be read.
const env = { ...process.env, HOME: levels, XDG_DATA_HOME: levels };
function desktop(line, more) {
  return execFileSync(process.env.ABTVIEW, line.split(' '), { cwd: levels, env: { ...env, ...more }, stdio: 'pipe' });
}

function render(line, more) {
  desktop(`render ${line} --size 400x240 -o out.png`, more);
  return PNG.sync.read(fs.readFileSync(at('out.png')));
}

// Chromium's rasteriser is not Mesa's, so edges and filtering differ a little. Blocks of pixels do not.
function assertClose(picture, expected) {
  const share = shareDiffering(blocksOf(picture), blocksOf(expected), 20);
  assert.ok(share < 0.01, `${share} of the blocks differ`);
}

desktop('generate hall --triangles 30000');
fs.writeFileSync(at('yard.glb'), yard());
fs.writeFileSync(at('yard.scene.toml'), SCENE);
fs.writeFileSync(at('cut.glb'), yard().subarray(0, 300));
fs.writeFileSync(at('spy.glb'), yard([`${other.origin}/levels/a.png`, `${other.origin.slice(5)}/levels/b.png`, '../../c.png']));

// Records whatever slow work the page's own thread does: it writes to the cache only what a worker has not.
const spyOnCache = () => addEventListener('DOMContentLoaded', async () => {
  const { Files } = await import(new URL('files.js', location)), write = Files.prototype.write;
  window.madeByPage = [];
  Files.prototype.write = function (path, bytes) {
    window.madeByPage.push(path);
    write.call(this, path, bytes);
  };
});

test('the site is at most 3.5 MB gzipped', () => {
  const sizes = fs.readdirSync(process.env.SITE).map((name) => gzipSync(fs.readFileSync(path.join(process.env.SITE, name))).length);
  assert.ok(sizes.reduce((sum, size) => sum + size) <= 3.5 * 2 ** 20, `${sizes}`);
});

for (const [api, flags] of Object.entries(FLAGS)) describe(api, () => {
  let browser;
  before(async () => (browser = await launch(flags)));
  afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
  after(() => browser.close());
  const open = (address, options) => Tab.open(browser, viewer + address, options);

  test('the temple is close to the native one, on this API', async () => {
    const tab = await open('#no-hud', { prepare: spyOnCache });
    assertClose(await tab.picture(), render('--quality low'));
    const hasContext = (kind) => tab.page.evaluate((kind) => Boolean(document.querySelector('canvas').getContext(kind)), kind);
    assert.ok(await hasContext(api.toLowerCase()));
    assert.deepEqual(await tab.page.evaluate(() => madeByPage), []);
  });

  test('a GLB by its URL has its scene file, and at high the bounce light of a worker', async () => {
    const tab = await open(`${YARD}#no-hud&quality=high`, { prepare: spyOnCache });
    const picture = await tab.picture();
    // WebGL2 shades pixel art at the centroid, as a GPU does, and Mesa does that only when it passes for one.
    const alike = api === 'WebGL2' ? { WGPU_BACKEND: 'gl', force_gl_renderer: 'Test' } : {};
    assertClose(picture, render('yard.glb --quality high', alike));
    assert.ok(shareDiffering(picture, render('yard.glb --quality high --bounce off', alike), 24) > 0.04);
    assert.deepEqual(await tab.page.evaluate(() => madeByPage), []);
  });

  test('an OBJ has its images, and flies on the copies that a worker simplifies', async () => {
    const tab = await open('?level=../levels/hall/temple.obj#no-hud&json&target-fps=1000', { prepare: spyOnCache });
    assertClose(await tab.picture(), render('hall/temple.obj --quality low'));
    await tab.page.keyboard.down('ArrowLeft');
    await tab.until(() => tab.frames.some((frame) => frame.lod > 0 && frame.scale < 1));
    assert.equal(await tab.page.getAttribute('body', 'data-state'), 'draft');
    assert.deepEqual(await tab.page.evaluate(() => madeByPage), []);
  });

  test('chosen files and a chosen folder open, and are not sent anywhere', async () => {
    // The files are chosen before the viewer is there.
    const prepare = () => {
      const { compile } = WebAssembly;
      WebAssembly.compile = (bytes) => new Promise((resolve) => setTimeout(resolve, 2000)).then(() => compile(bytes));
    };
    const tab = await open('?file=other.glb#no-hud', { prepare });
    assert.match(await tab.message(), /view of other\.glb/);
    await tab.page.setInputFiles('#files', [at('yard.glb'), at('yard.scene.toml')]);
    assertClose(await tab.picture(), render('yard.glb --quality low'));
    const asked = server.requests.length;
    await tab.changes((page) => page.setInputFiles('#folder', at('hall')));
    assertClose(await tab.picture(), render('hall/temple.obj --quality low'));
    assert.deepEqual(server.requests.slice(asked).filter((url) => !/^\/site\/\w+\.js$/.test(url)), []);
    assert.match(await tab.page.textContent('nav'), /never leave this machine/);
  });

  test('a key moves the camera, and the address then gives the same view', async () => {
    const tab = await open(`${YARD}#no-hud&overlay=tree`), first = await tab.picture();
    await tab.changes((page) => page.keyboard.press('KeyW', { delay: 300 }));
    await tab.changes((page) => page.keyboard.press('KeyV'));
    assert.ok(Number((await tab.option('eye')).split(',')[2]) < 8.9);
    const [moved, address] = [await tab.picture(), await tab.page.evaluate(() => location.href)];
    assert.ok(shareDiffering(moved, first, 24) > 0.1);
    assert.ok(shareDiffering(await (await Tab.open(browser, address)).picture(), moved, 2) < 0.002);
  });

  test('a missing file and a broken one have their messages, and another can then be chosen', async () => {
    assert.match(await (await open('?level=../levels/none.glb')).message(), /none\.glb was not found.*404/);
    const tab = await open('?level=../levels/cut.glb');
    assert.match(await tab.message(), /cut\.glb: the GLB is cut off/);
    await tab.page.setInputFiles('#files', at('yard.glb'));
    await tab.reaches('exact');
    await tab.page.setInputFiles('#files', at('cut.glb'));
    assert.match(await tab.message(), /cut\.glb: the GLB is cut off/);
    await tab.page.click('text=Close');
    await tab.reaches('exact');
  });

  test('a scene file and a screenshot are downloads', async () => {
    const tab = await open(`${YARD}#no-hud`), picture = await tab.picture();
    const download = async (key) => {
      const [file] = await Promise.all([tab.page.waitForEvent('download'), tab.page.keyboard.press(key)]);
      return { name: file.suggestedFilename(), bytes: fs.readFileSync(await file.path()) };
    };
    assert.equal(shareDiffering(PNG.sync.read((await download('F12')).bytes), picture, 1), 0);
    await download('KeyB');
    const { name, bytes } = await download('KeyB');
    assert.equal(name, 'yard.scene.toml');
    assert.ok(bytes.includes('# A comment') && bytes.toString().match(/eye =/g).length === 3, `${bytes}`);
  });

  test('a lost device has its message', async () => {
    const prepare = () => {
      const request = globalThis.GPUAdapter?.prototype.requestDevice;
      if (request) GPUAdapter.prototype.requestDevice = async function (...all) {
        return (window.device = await request.apply(this, all));
      };
    };
    const tab = await open(YARD, { prepare });
    await tab.reaches('exact');
    // By then the event loop sleeps, and only the loss can wake it.
    await tab.page.waitForTimeout(1000);
    await tab.page.evaluate(() => {
      window.device?.destroy();
      document.querySelector('canvas').getContext('webgl2')?.getExtension('WEBGL_lose_context').loseContext();
    });
    assert.match(await tab.message(), /device was lost/);
  });
});

describe('on either API', () => {
  let browser;
  before(async () => (browser = await launch(['--force-device-scale-factor=2'])));
  afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
  after(() => browser.close());
  const open = (address, options) => Tab.open(browser, viewer + address, { deviceScaleFactor: 2, ...options });

  test('the canvas follows the size of the page and its pixel ratio', async () => {
    const tab = await open(YARD), size = () => tab.page.$eval('canvas', ({ width, height }) => [width, height]);
    await tab.reaches('exact');
    assert.deepEqual(await size(), [800, 480]);
    await tab.page.setViewportSize({ width: 300, height: 330 });
    await tab.page.waitForFunction(() => document.querySelector('canvas').width !== 800);
    assert.deepEqual(await size(), [600, 660]);
  });

  test('one finger looks, two move, and a tap selects', async () => {
    const tab = await open(`${YARD}#no-hud`, { hasTouch: true }), devTools = await tab.page.context().newCDPSession(tab.page);
    const swipe = (from, to) => tab.changes(async () => {
      for (const [type, places] of [['touchStart', from], ['touchMove', to], ['touchEnd', []]]) {
        await devTools.send('Input.dispatchTouchEvent', { type, touchPoints: places.map((x, id) => ({ x, y: 200, id })) });
      }
    });
    await swipe([200], [240]);
    assert.equal(await tab.option('eye'), '0.3,2,9');
    assert.ok(Number((await tab.option('target')).split(',')[0]) < 0.2);
    await swipe([170, 230], [140, 260]);
    assert.ok(Number((await tab.option('eye')).split(',')[2]) < 8.5);
    await tab.changes((page) => page.touchscreen.tap(200, 230));
    assert.match(await tab.option('select'), /floor|crate/);
  });

  test('a drop opens, and a worker audits it', async () => {
    const tab = await open('?file=yard.glb#overlay=budget', { prepare: spyOnCache }), lines = [];
    tab.page.on('console', (line) => lines.push(line.text()));
    await tab.message();
    await tab.page.evaluate((bytes) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(bytes)], 'yard.glb'));
      dispatchEvent(new DragEvent('drop', { dataTransfer }));
    }, [...yard()]);
    await tab.until(() => lines.some((line) => line.startsWith('audit: ')));
    assert.deepEqual(await tab.page.evaluate(() => madeByPage), []);
  });

  test('a file that is chosen while another level loads opens after it', async () => {
    const tab = await open('#no-hud');
    await tab.page.setInputFiles('#files', at('yard.glb'));
    await tab.page.waitForFunction(() => document.title.endsWith('yard.glb'));
    await tab.reaches('exact');
  });

  test('an audit links to its worst view', async () => {
    const worst = JSON.parse(desktop(`audit yard.glb --json --size 160x90 -o report.html --viewer ${viewer}${YARD}`)).worst[0];
    const tab = await Tab.open(browser, `${server.origin}/levels/report.html`);
    await tab.page.click('.place a.fly');
    await tab.reaches('exact');
    const eye = (await tab.option('eye')).split(',').map(Number);
    assert.ok(eye.every((value, axis) => Math.abs(value - worst.eye[axis]) < 1e-3), `${eye}`);
  });

  test('another origin may refuse, and a level cannot send the page there', async () => {
    assert.match(await (await open(`?level=${other.origin}/levels/yard.glb`)).message(), /yard\.glb.*other sites.*CORS/);
    assert.match(await (await open(`${YARD}#scene=${other.origin}/a.toml`)).message(), /not on the level's own server/);
    await (await open('?level=../levels/spy.glb')).reaches('exact');
    assert.deepEqual(other.requests, ['/levels/yard.glb']);
    assert.ok(server.requests.includes('/c.png'));
  });

  test('a wrong address has its message, and its text stays text', async () => {
    const cases = {
      [`${YARD}#view=${MARKUP}`]: `no saved view named '${MARKUP}'`,
      [`${YARD}#quality=${MARKUP}`]: `invalid value '${MARKUP}'`,
      [`${YARD}#eye=1,2,3&target=1,2,3`]: 'no direction',
      [`?level=javascript:${MARKUP}`]: `${MARKUP} is not an http`,
      [`?file=${MARKUP}`]: `view of ${MARKUP}`,
    };
    for (const [address, expected] of Object.entries(cases)) {
      const tab = await open(address), message = await tab.message();
      assert.ok(message.includes(expected), message);
      assert.equal(await tab.page.locator('img').count(), 0);
    }
  });

  test('a browser with neither API is told so', async () => {
    const tab = await open('', { prepare: () => (HTMLCanvasElement.prototype.getContext = () => null) });
    assert.match(await tab.message(), /neither WebGPU nor WebGL2/);
  });

  test('too little memory has its message', async () => {
    const small = await launch(['--js-flags=--wasm-max-mem-pages=300']);
    const message = await Tab.open(small, viewer).then((tab) => tab.message()).finally(() => small.close());
    assert.match(message, /not enough memory/);
  });
});
