//! The most that a level may ask for. Each is well above real use, and is refused as soon as it is passed.

use std::alloc::{GlobalAlloc, Layout, System};

/// Bytes in a line of an OBJ or MTL file, with its continuations.
pub const LINE_BYTES: usize = 16 << 20;
/// Corners in one polygon.
pub const POLYGON_CORNERS: usize = 1 << 16;
/// Triangles that a level stores. [`load`](super::load) stores every placement's; the viewer, an instanced mesh's once.
pub const TRIANGLES: usize = 200_000_000;
/// Placements of instanced meshes, in the viewer.
pub const PLACEMENTS: usize = 8_000_000;
/// Pixels in one image: 16,384 × 16,384.
pub const IMAGE_PIXELS: u64 = 1 << 28;
/// Bytes in a scene file.
pub const SCENE_BYTES: usize = 32 << 20;
/// Lights in a scene file or a glTF file.
pub const LIGHTS: usize = 1 << 15;

/// Less than this is not asked about: a process that lacks it is lost anyway.
const ALWAYS_FREE: u64 = 32 << 20;

/// Whether `bytes` more can be allocated now. It is asked before a large allocation, because one that fails ends the
/// program. The bytes are only reserved, never touched, so asking costs nothing.
pub(crate) fn has_room(bytes: u64) -> bool {
    // The system's allocator is asked directly, since the program's own may not return from a failure.
    // SAFETY: the size is above `ALWAYS_FREE` and so not zero, and the block is freed with the layout that made it.
    let reserve = |layout| unsafe {
        // The optimiser may remove an allocation that is never used, and assume that it succeeded.
        let block = std::hint::black_box(System.alloc(layout));
        (!block.is_null()).then(|| System.dealloc(block, layout)).is_some()
    };
    bytes <= ALWAYS_FREE || usize::try_from(bytes).is_ok_and(|bytes| Layout::array::<u8>(bytes).is_ok_and(reserve))
}
