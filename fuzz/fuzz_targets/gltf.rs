//! An input is a GLB file, or JSON, a zero byte and a buffer. The second form lets the JSON change its length.

#![no_main]

use abtview::level::{LoadOptions, MemoryFiles, load_from};
use std::sync::Arc;

fn glb(data: &[u8]) -> Vec<u8> {
    let Some(end) = data.iter().position(|&byte| byte == 0).filter(|_| !data.starts_with(b"glTF")) else {
        return data.into();
    };
    let chunk = |kind: &[u8], bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), kind, bytes].concat();
    let chunks = [chunk(b"JSON", &data[..end]), chunk(b"BIN\0", &data[end + 1..])].concat();
    [*b"glTF", 2_u32.to_le_bytes(), (12 + chunks.len() as u32).to_le_bytes()]
        .into_iter()
        .flatten()
        .chain(chunks)
        .collect()
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut files = MemoryFiles::default();
    files.insert("level.glb", glb(data));
    if let Ok(level) = load_from(Arc::new(files), "level.glb".as_ref(), &LoadOptions::default(), &|_, _| {}) {
        assert!(level.geometry.positions.iter().all(|position| position.is_finite()));
        abtview_fuzz::build(&level);
    }
});
