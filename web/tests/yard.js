// A small GLB: a floor and twelve crates in pixel art, under a roof.

import { PNG } from 'pngjs';

export const SCENE = `version = 1
# A comment, which a save must keep.
eye_height = 1.7
sky = [0.5, 0.6, 0.8]
sun = [{direction = [-0.5, -0.7, -0.4], intensity = 2}]
view = [{name = "gate", eye = [0.3, 2, 9], target = [0, 1, 0]}]
`;

// `imageUris` are named by materials of their own, beside the embedded image.
export function yard(imageUris = []) {
  const [positions, uvs, square] = [[], [], [[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]]];
  for (let face = 0; face < 6; face++) {
    for (const [u, v] of face < 3 ? square : square.toReversed()) {
      const corner = [face < 3 ? 0.5 : -0.5, u - 0.5, v - 0.5];
      positions.push(...[3, 4, 5].map((axis) => corner[(axis - (face % 3)) % 3]));
      uvs.push(u, v);
    }
  }
  const image = new PNG({ width: 4, height: 4 });
  for (let texel = 0; texel < 16; texel++) image.data.set([60 + 12 * texel, (texel * 83) % 256, 90, 255], 4 * texel);
  const parts = [...[positions, uvs].map((numbers) => Buffer.from(new Float32Array(numbers).buffer)), PNG.sync.write(image)];
  const images = [{ bufferView: 2, mimeType: 'image/png' }, ...imageUris.map((uri) => ({ uri }))];
  const crate = (number) => ({
    name: `crate ${number}`,
    mesh: number % images.length,
    translation: [2 * (number % 4) - 3, 0.5, 2.5 * Math.floor(number / 4) - 2],
  });
  const nodes = [
    { name: 'floor', mesh: 0, translation: [0, -0.5, 0], scale: [20, 1, 20] },
    { name: 'roof', mesh: 0, translation: [0, 3.5, -1], scale: [9, 0.2, 6] },
    ...Array.from({ length: 12 }, (_, number) => crate(number)),
  ];
  const json = JSON.stringify({
    asset: { version: '2.0' },
    scenes: [{ nodes: [...nodes.keys()] }],
    nodes,
    images,
    meshes: images.map((_, material) => ({ primitives: [{ attributes: { POSITION: 0, TEXCOORD_0: 1 }, material }] })),
    materials: images.map((_, index) => ({ pbrMetallicRoughness: { baseColorTexture: { index }, metallicFactor: 0 } })),
    textures: images.map((_, source) => ({ source, sampler: 0 })),
    samplers: [{ magFilter: 9728 }],
    accessors: ['VEC3', 'VEC2'].map((type, bufferView) => ({ bufferView, componentType: 5126, count: 36, type })),
    bufferViews: parts.map(({ length }, index) => ({
      buffer: 0, byteLength: length, byteOffset: Buffer.concat(parts.slice(0, index)).length,
    })),
    buffers: [{ byteLength: Buffer.concat(parts).length }],
  });
  const word = (number) => Buffer.from(new Uint32Array([number]).buffer);
  const chunk = (kind, bytes, padding) => {
    const padded = Buffer.concat([bytes, Buffer.alloc(-bytes.length & 3, padding)]);
    return Buffer.concat([word(padded.length), Buffer.from(kind), padded]);
  };
  const chunks = Buffer.concat([chunk('JSON', Buffer.from(json), ' '), chunk('BIN\0', Buffer.concat(parts), 0)]);
  return Buffer.concat([Buffer.from('glTF'), word(2), word(12 + chunks.length), chunks]);
}
